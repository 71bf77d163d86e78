import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ROOT } from '../../support/paths';

/** Made by `oracle.py test/oracles/keras/models cnn text`, less text-2.h5 and cnn-2.keras. */
export const MODELS = join(ROOT, 'test/oracles/keras/models');

const ARRAYS = { float32: Float32Array, int32: Int32Array, int64: BigInt64Array, bool: Uint8Array };

const tensorOf = ({ type, shape, data }) => ({
  type,
  shape,
  data: ARRAYS[type].from(data, type === 'int64' ? BigInt : Number),
});

/** Each file that oracle.py wrote to a folder, with Keras's inputs and outputs in order. */
export function recordedIn(folder) {
  return JSON.parse(readFileSync(join(folder, 'index.json'), 'utf8')).flatMap(({ files, runs = [], error }) =>
    files.map((file) => ({
      file,
      error,
      path: resolve(folder, file),
      runs: runs.map(({ inputs, outputs }) => ({ inputs: inputs.map(tensorOf), outputs: outputs.map(tensorOf) })),
    })),
  );
}

export const byName = (ports, tensors) => Object.fromEntries(ports.map(({ name }, index) => [name, tensors[index]]));
