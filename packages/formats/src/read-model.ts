import { failure, type ModelFiles, type ReadOptions } from '@inferloom/core';
import type { ReadModel } from './format';
import { isSameDiff } from './samediff/sniff';
import { hasMark, hasText, isPmml, isSafetensors, isXml, type Sniff } from './sniff';
import { isGraphDef, isSavedModel } from './tensorflow/sniff';
import { isTflite } from './tflite/sniff';

type Reader = (files: ModelFiles, options: ReadOptions) => ReadModel | Promise<ReadModel>;

/** The settings of a model that only some formats use. */
const SETTINGS = ['graph', 'normaliser', 'savedWith', 'shapes'] as const;

type Format = [name: string, matches: Sniff, load: () => Promise<Reader>, ...settings: (typeof SETTINGS)[number][]];

/** A common format that is not read, so that its error can name it. */
function refused(mark: RegExp, what: string): Format {
  const refuse: Reader = ({ address }) => {
    throw failure('unsupported-model', `${address} is ${what}.`, 'Export the model to ONNX and name that file.');
  };
  return [what, hasMark(mark), async () => refuse];
}

/** A checkpoint in shards is named by its index. */
const isCheckpoint: Sniff = (bytes) => isSafetensors(bytes) || hasText(/^\s*\{.*"weight_map"/s, 1024)(bytes);
const isTensorFlow: Sniff = (bytes) => isSavedModel(bytes) || isGraphDef(bytes);

/** The first that matches a file's content reads it. A reader is loaded only when a file needs it. */
const FORMATS: Format[] = [
  ['safetensors', isCheckpoint, async () => (await import('./architectures/read')).readCheckpoint],
  ['TFLite', isTflite, async () => (await import('./tflite/read')).readTflite, 'graph', 'shapes'],
  ['TensorFlow', isTensorFlow, async () => (await import('./tensorflow/read')).readTensorFlow, 'graph', 'shapes'],
  // A zip may hold Keras or SameDiff instead, and its reader then says so.
  ['DL4J', hasMark(/^PK/), async () => (await import('./read-zip')).readZip, 'normaliser', 'savedWith', 'shapes'],
  ['Keras', hasMark(/^\x89HDF/), async () => (await import('./keras/read')).readKerasH5, 'shapes'],
  refused(/^(node ?\{|saved_mo)/, 'a TensorFlow graph in text form'),
  refused(/^(\xff\xfe|\xfe\xff)/, 'text in UTF-16, where UTF-8 is read'),
  refused(/^GGUF/, 'a GGUF model'),
  ['SameDiff', isSameDiff, async () => (await import('./samediff/read')).readSameDiff, 'graph', 'shapes'],
  ['PMML', isPmml, async () => (await import('./pmml/read')).readPmml],
  ['OpenVINO IR', isXml, async () => (await import('./openvino/read')).readOpenVino, 'shapes'],
  ['face-api.js', hasText(/^\s*\[/), async () => (await import('./face-api/read')).readRecogniser],
  ['TensorFlow.js', hasText(/^\s*\{/), async () => (await import('./tfjs/read')).readTfjs],
  // It has no magic number, so it is last.
  ['ONNX', () => true, async () => (await import(/* @bundled */ './onnx/read')).readOnnx, 'shapes'],
];

export async function readModel(files: ModelFiles, options: ReadOptions): Promise<ReadModel> {
  const [name, , load] = FORMATS.find(([, matches]) => matches(files.bytes)) as Format;
  let read: ReadModel = { format: name, ...(await (await load())(files, options)) };
  const { labels, preprocessing, activation } = options;
  // The reader of a checkpoint has read its configs. Few models need the rest, so a page fetches its code only then.
  if (read.hasMetadata || ((labels || preprocessing || activation) && name !== 'safetensors'))
    read = await (await import('./metadata/index')).withMetadata(read, files, options);
  if (options.text) read.text = await (await import('./metadata/text')).readTextSettings(files, read);
  return { ...read, notices: [...(read.notices ?? []), ...unusedSettings(files, read.format ?? name, options)] };
}

/** An unused setting gets a notice and no error, so that a config still works when its file is converted. */
function unusedSettings({ address }: ModelFiles, format: string, options: ReadOptions): string[] {
  // "notice" asks only to be told of a normaliser, and Konduit's DL4J step sets it for any file.
  return SETTINGS.filter((setting) => options[setting] && options[setting] !== 'notice').flatMap((setting) => {
    const users = FORMATS.filter(([, , , ...settings]) => settings.includes(setting)).map(([name]) => name);
    return users.includes(format)
      ? []
      : `${address}: "${setting}" has no effect on ${format}. It is for ${users.join(', ')}.`;
  });
}
