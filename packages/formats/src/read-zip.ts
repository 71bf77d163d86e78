import { failure, type ModelFiles, type ReadOptions } from '@inferloom/core';
import { within } from '@inferloom/graph/within';
import { isDl4j, readDl4j } from './dl4j/read';
import type { ReadModel } from './format';
import { readKerasArchive } from './keras/read';
import { readSameDiff } from './samediff/read';
import { Zip } from './zip';

/** Tells a zip's format from its entries. */
export async function readZip(files: ModelFiles, options: ReadOptions): Promise<ReadModel> {
  const zip = within(files.address, () => new Zip(files.bytes));
  if (isDl4j(zip)) return { format: 'DL4J', ...readDl4j(files, zip, options) };
  const graph = zip.names.find((name) => name.endsWith('.fb'));
  if (graph) {
    const bytes = within(files.address, () => zip.read(graph));
    return { format: 'SameDiff', ...readSameDiff({ ...files, bytes }, options) };
  }
  if (zip.has('config.json') && zip.has('metadata.json'))
    return { ...readKerasArchive(files, zip, options), format: 'Keras' };
  const isPyTorch = zip.names.some((name) => name.endsWith('data.pkl'));
  const what = isPyTorch ? 'a PyTorch checkpoint' : 'a zip archive with no model that is read';
  throw failure('unsupported-model', `${files.address} is ${what}.`, 'Export the model to ONNX and name that file.');
}
