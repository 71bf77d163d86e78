import { compiledEngine } from '../../../packages/engines/src/compiled/engine';
import { readModel } from '../../../packages/formats/src/read-model';
import { largestDifference, modelFiles } from '../vision/tools';

/** Reads a folder that is in memory. */
export const readFolder = (files, options = {}, main = 'model.safetensors') =>
  readModel({ ...modelFiles(files[main], files), name: main }, options);

export const fedTo = ({ inputs }, tensors) => Object.fromEntries(inputs.map(({ name }) => [name, tensors[name]]));

export async function runCompiled(runnable, tensors) {
  const session = await compiledEngine({ threads: 1 }).open(runnable);
  const names = runnable.outputs.map(({ name }) => name);
  return session.run(fedTo(runnable, tensors), names).finally(() => session.dispose());
}

/** The largest difference from the first numbers of each item, as a share of the largest of those or of 1. */
export function errorOf({ data }, items: number[][]) {
  const length = data.length / items.length;
  const own = items.flatMap((_, i) => [...data.subarray(i * length, i * length + Math.min(length, 64))]);
  return largestDifference(own, items.flat()) / Math.max(1, ...items.flat().map(Math.abs));
}
