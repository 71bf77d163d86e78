import type { ModelFiles, ReadOptions } from '@inferloom/core';
import type { ReadModel } from '../format';
import { readNotes } from '../onnx/notes';
import { modelOf } from '../onnx/program';
import { replaceZipMaps } from '../onnx/zip-map';
import { missingActivation } from './activation';
import { fitToInput } from './pixel-range';
import { readSidecars } from './sidecars';
import { readUltralytics } from './ultralytics';

/** Adds what a model's metadata and graph say of its use, and then what the files beside it say of the rest. */
export async function withMetadata(read: ReadModel, files: ModelFiles, needs: ReadOptions): Promise<ReadModel> {
  const own = read.hasMetadata ? withOnnxMetadata(read, files.address) : read;
  const activation = needs.activation ? (own.postprocessing?.activation ?? missingActivation(own.program)) : undefined;
  const beside = await readSidecars(files, own.program, {
    labels: needs.labels && !own.labels,
    preprocessing: needs.preprocessing && !own.preprocessing,
    activation: activation === 'softmax',
  });
  return {
    ...own,
    labels: own.labels ?? beside.labels,
    preprocessing: own.preprocessing ?? fitToInput(beside.preprocessing, own.program),
    postprocessing: { ...own.postprocessing, activation: beside.activation ?? activation },
    notices: [...(own.notices ?? []), ...beside.notices],
  };
}

function withOnnxMetadata(read: ReadModel, address: string): ReadModel {
  if (read.program.format !== 'onnx') return read;
  const model = modelOf(read.program);
  const entries = Object.fromEntries(model.metadataProps.map(({ key, value }) => [key, value]));
  const { activation, ...notes } = readNotes(model, address);
  const { yolo, ...ultralytics } = readUltralytics(entries, read.program.outputs);
  const published = { ...ultralytics, preprocessing: fitToInput(ultralytics.preprocessing, read.program) };
  return { ...read, ...published, ...replaceZipMaps(read.program), ...notes, postprocessing: { yolo, activation } };
}
