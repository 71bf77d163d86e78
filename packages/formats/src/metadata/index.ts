import type { ModelFiles, ReadOptions } from '@inferloom/core';
import type { Graph } from '@inferloom/graph/graph';
import { graphModel } from '@inferloom/graph/model';
import { replaceZipMaps, zipMapClasses } from '@inferloom/graph/passes/zip-map';
import type { ReadModel } from '../format';
import { missingActivation } from './activation';
import { readNotes } from './notes';
import { fitToInput } from './pixel-range';
import { readSidecars } from './sidecars';
import { readUltralytics } from './ultralytics';

/** Adds what a model's metadata and graph say of its use, and then what the files beside it say of the rest. */
export async function withMetadata(read: ReadModel, files: ModelFiles, options: ReadOptions): Promise<ReadModel> {
  const own = read.hasMetadata ? withOnnxMetadata(read, files.address) : read;
  const activation = options.activation
    ? (own.postprocessing?.activation ?? missingActivation(own.runnable))
    : undefined;
  const beside = await readSidecars(files, own.runnable, {
    labels: options.labels && !own.labels,
    preprocessing: options.preprocessing && !own.preprocessing,
    activation: activation === 'softmax',
  });
  return {
    ...own,
    labels: own.labels ?? beside.labels,
    preprocessing: own.preprocessing ?? fitToInput(beside.preprocessing, own.runnable),
    postprocessing: { ...own.postprocessing, activation: beside.activation ?? activation },
    notices: [...(own.notices ?? []), ...beside.notices],
  };
}

function withOnnxMetadata(read: ReadModel, address: string): ReadModel {
  if (read.runnable.format !== 'onnx') return read;
  const { graph } = read.runnable;
  const { activation, ...notes } = readNotes(graph, address);
  const { yolo, ...ultralytics } = readUltralytics(graph.metadata, read.runnable.outputs);
  const published = { ...ultralytics, preprocessing: fitToInput(ultralytics.preprocessing, read.runnable) };
  return { ...read, ...published, ...withoutZipMaps(graph), ...notes, postprocessing: { yolo, activation } };
}

/** The classes of a sole ZipMap become the model's labels. */
function withoutZipMaps(graph: Graph): Partial<ReadModel> {
  const [labels, ...others] = zipMapClasses(graph).values();
  return labels
    ? { runnable: graphModel(replaceZipMaps(graph)), labels: others.length === 0 ? labels : undefined }
    : {};
}
