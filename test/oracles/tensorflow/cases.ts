import { readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ARRAY_OF } from '../../../packages/core/src/values/tensor';
import { readModel } from '../../../packages/formats/src/read-model';
import { ROOT } from '../../support/paths';

/** Made by make.py, and kept so that the quick tests need no TensorFlow. */
export const RECORDED = join(ROOT, 'test/oracles/tensorflow/recorded');

function toTensors(described) {
  const toTensor = ({ type, shape, data }) => ({
    type,
    shape,
    data: ARRAY_OF[type].from(/int64/.test(type) ? data.map(BigInt) : data),
  });
  return Object.fromEntries(Object.entries(described).map(([name, tensor]) => [name, toTensor(tensor)]));
}

/** A model's config, and what TensorFlow gave for some inputs. */
export function readCase(folder) {
  const { model, runs } = JSON.parse(readFileSync(join(folder, 'case.json'), 'utf8'));
  return {
    model: { ...model, source: join(folder, model.source) },
    runs: runs.map(({ inputs, outputs }) => ({ inputs: toTensors(inputs), outputs: toTensors(outputs) })),
  };
}

/** `change` may alter each file as it is read. */
export async function translate({ source, ...needs }, change = (bytes, _name) => bytes) {
  const path = source.endsWith('.pb') ? source : join(source, 'saved_model.pb');
  const beside = async (name) => change(await readFile(join(dirname(path), name)), name);
  return (await readModel({ address: path, bytes: change(await readFile(path), 'main'), beside }, needs)).runnable;
}

/** A pipeline that runs the model, and names its tensors as the run does. Those names may hold any character. */
export function configFor(model, { inputs, outputs }) {
  const each = (tensors, pair) => Object.fromEntries(Object.keys(tensors).map(pair));
  const aliases = each(outputs, (name, i) => [`out${i}`, name]);
  return {
    inputs: each(inputs, (_, i) => [`in${i}`, 'tensor']),
    models: { net: model },
    steps: {
      net: {
        use: 'model.run',
        with: { model: 'net', outputs: aliases },
        in: each(inputs, (name, i) => [name, `in${i}`]),
      },
    },
    outputs: each(outputs, (_, i) => [`out${i}`, `net.out${i}`]),
  };
}

export const numbered = (prefix, tensors) =>
  Object.fromEntries(Object.values(tensors).map((tensor, i) => [`${prefix}${i}`, tensor]));
