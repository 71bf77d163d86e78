import { failure, isRecord, type ModelFiles, type ReadOptions } from '@inferloom/core';
import { damaged, parseJson, type ReadModel } from './format';
import { isSameDiff } from './samediff/sniff';
import { isGraphDef, isSavedModel } from './tensorflow/sniff';

/** Formats that people have at hand and that are not read, by the bytes that they start with. */
const UNREAD: [mark: RegExp, name: string][] = [
  [/^.{4}TFL3/s, 'a TensorFlow Lite model'],
  [/^(node ?\{|saved_mo)/, 'a TensorFlow graph in text form'],
  [/^(\xff\xfe|\xfe\xff)/, 'text in UTF-16, where UTF-8 is read'],
  [/^GGUF/, 'a GGUF model'],
];

const named = async (format: string, read: ReadModel | Promise<ReadModel>): Promise<ReadModel> => ({
  format,
  ...(await read),
});

/** The formats that heed each of a model's settings. */
const HEEDED = {
  graph: ['TensorFlow', 'SameDiff'],
  normaliser: ['DL4J'],
  savedWith: ['DL4J'],
  shapes: ['ONNX', 'OpenVINO IR', 'TensorFlow', 'Keras', 'DL4J', 'SameDiff'],
};

/** A setting that the format has no use for gets a notice and no error, since it outlives a swap for a converted file. */
export async function readModel(files: ModelFiles, needs: ReadOptions): Promise<ReadModel> {
  let read = await readByContent(files, needs);
  // The reader of a checkpoint has read its configs. Few models need the rest, so a page fetches its code only then.
  if (read.hasMetadata || ((needs.labels || needs.preprocessing || needs.activation) && read.format !== 'safetensors'))
    read = await (await import('./metadata/index')).withMetadata(read, files, needs);
  const { format = '', notices = [] } = read;
  // "notice" asks only to be told of a normaliser, and Konduit's DL4J step sets it for any file.
  const given = { ...needs, normaliser: needs.normaliser === 'notice' ? undefined : needs.normaliser };
  const idle = Object.entries(HEEDED).flatMap(([setting, formats]) =>
    given[setting as keyof typeof HEEDED] && !formats.includes(format)
      ? `${files.address}: "${setting}" has no effect on ${format}. It is for ${formats.join(', ')}.`
      : [],
  );
  return { ...read, notices: [...notices, ...idle] };
}

/** Tells the format from the content. Each reader is loaded only when a file needs it. */
async function readByContent(files: ModelFiles, needs: ReadOptions): Promise<ReadModel> {
  const { bytes } = files;
  // safetensors opens with the length of its JSON header, as 64 bits.
  if (bytes[8] === 0x7b && bytes.subarray(4, 8).every((byte) => byte === 0)) {
    return named('safetensors', (await import('./architectures/resnet/read')).readResNet(files));
  }
  if (isSavedModel(bytes) || isGraphDef(bytes))
    return named('TensorFlow', (await import('./tensorflow/read')).readTensorFlow(files, needs));
  const opening = String.fromCharCode(...bytes.subarray(0, 8));
  if (opening.startsWith('PK')) return (await import('./read-zip')).readZip(files, needs);
  if (opening.startsWith('\x89HDF')) return named('Keras', (await import('./keras/read')).readKerasH5(files, needs));
  const unread = UNREAD.find(([mark]) => mark.test(opening));
  if (unread) {
    throw failure(
      'unsupported-model',
      `${files.address} is ${unread[1]}.`,
      'Export the model to ONNX and name that file.',
    );
  }
  if (isSameDiff(bytes)) return named('SameDiff', (await import('./samediff/read')).readSameDiff(files, needs));
  const text = new TextDecoder().decode(bytes.subarray(0, 64));
  if (/^\s*<[?!a-z]/i.test(text)) {
    // A licence may come before the root.
    const isPmml = /<(\w+:)?PMML\s/.test(new TextDecoder().decode(bytes.subarray(0, 2 ** 16)));
    if (isPmml) return named('PMML', (await import('./pmml/read')).readPmml(files));
    return named('OpenVINO IR', (await import('./openvino/read')).readOpenVino(files, needs));
  }
  if (!/^\s*[[{]/.test(text)) {
    return named('ONNX', (await import('./onnx/read')).readOnnx(files, needs));
  }
  const json = parseJson<Record<string, unknown> | unknown[]>(bytes, files.address);
  if (Array.isArray(json)) return named('face-api.js', (await import('./face-api/read')).readRecogniser(files, json));
  if (isRecord(json.modelTopology)) return named('TensorFlow.js', (await import('./tfjs/read')).readTfjs(files, json));
  throw damaged(files, "is JSON, but neither a TensorFlow.js model.json nor face-api.js's weights manifest.");
}
