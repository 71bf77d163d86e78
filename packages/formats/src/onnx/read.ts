import { failure, type ModelFiles, type ReadOptions } from '@inferloom/core';
import type { DataFile, Graph } from '@inferloom/graph/graph';
import { graphModel, toPort } from '@inferloom/graph/model';
import { localName, namesOf } from '@inferloom/graph/nodes';
import { freeImageSize } from '@inferloom/graph/passes/image-size';
import { setInputShapes } from '@inferloom/graph/passes/input-shapes';
import { removeUnreadInputs } from '@inferloom/graph/passes/unread-inputs';
import { damaged, type ReadModel } from '../format';
import { reshaped } from '../shapes';
import { decodeOnnx } from './decode';
import type { ExternalTensor } from './decode-tensor';

/** From this version of the format, a weight that is listed as an input too may be overridden, which stops all folding. */
const OVERRIDABLE_WEIGHTS = 4;

export async function readOnnx(files: ModelFiles, options: ReadOptions): Promise<ReadModel> {
  const external: ExternalTensor[] = [];
  const decoded = decode(files, external);
  const own = { ...decoded, inputs: decoded.inputs.filter(({ name }) => !decoded.constants.has(name)) };
  const externalData = await readExternal(files, external);
  const graph = withSettings(removeUnreadInputs(own), options);
  const runnable = graphModel(graph);
  const hidesWeights = (own.fileVersion ?? 0) >= OVERRIDABLE_WEIGHTS && own.inputs.length < decoded.inputs.length;
  // ONNX Runtime does for itself all that `simplify` does, so the file stands for the simplified graph.
  if (graph === own && !hidesWeights) runnable.source = { graph: runnable.graph, bytes: files.bytes, externalData };
  const { names, inferloom } = graph.metadata;
  const hasMetadata = (names ?? inferloom) !== undefined || graph.nodes.some((node) => localName(node) === 'ZipMap');
  return { runnable, hasMetadata };
}

function decode(files: ModelFiles, external: ExternalTensor[]): Graph {
  try {
    return decodeOnnx(files.bytes, external);
  } catch (thrown) {
    throw damaged(files, 'is not a whole ONNX model, and is in no other format that is read.', thrown);
  }
}

/** Fetches each file once, and makes each constant a view of its file. */
async function readExternal(files: ModelFiles, tensors: ExternalTensor[]): Promise<DataFile[]> {
  const paths = [...new Set(tensors.map(({ path }) => path))];
  const found = await Promise.all(paths.map(async (path) => ({ path, data: await files.beside(path) })));
  const byPath = new Map(found.map((file) => [file.path, file]));
  for (const { name, constant, path, offset, length } of tensors) {
    const file = byPath.get(path) as DataFile;
    const end = length === undefined ? file.data.length : offset + length;
    if (!(offset >= 0 && offset <= end && end <= file.data.length))
      throw failure('invalid-model', `${path} is too short for the weight "${name}".`, 'Get the file again.');
    Object.assign(constant, { file, bytes: file.data.subarray(offset, end) });
  }
  return found;
}

function withSettings(given: Graph, { shapes, anySize }: ReadOptions): Graph {
  const graph = shapes ? setInputShapes(given, reshaped(given.inputs.map(toPort), shapes)) : given;
  const takesAnySize = typeof anySize === 'string' ? namesOf(graph.outputs).includes(anySize) : anySize;
  return takesAnySize ? freeImageSize(graph) : graph;
}
