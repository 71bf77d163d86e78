import { failure } from '@inferloom/core';
import type { Encoding } from './encoding';
import { MAX_WEIGHTS } from './limits';
import { randomOf } from './random';
import type { Settings } from './settings';

/** From `offset` in the flat weights, each output has a weight for each input and then its bias. */
export interface Layer {
  inputs: number;
  outputs: number;
  offset: number;
}

/** All that training carries from step to step. The arrays have one length, and can be averaged. */
export interface State {
  weights: Float32Array;
  /** Adam's running means of the gradients, and of their squares. */
  means: Float32Array;
  squares: Float32Array;
  steps: number;
}

export const endOf = ({ inputs, outputs, offset }: Layer): number => offset + outputs * (inputs + 1);

export function layersOf({ width, target }: Encoding, { hidden }: Pick<Settings, 'hidden'>): Layer[] {
  const layers: Layer[] = [];
  let [inputs, offset] = [width, 0];
  for (const outputs of [...hidden, target.task === 'classification' ? target.labels.length : 1]) {
    const layer = { inputs, outputs, offset };
    layers.push(layer);
    [inputs, offset] = [outputs, endOf(layer)];
  }
  if (offset <= MAX_WEIGHTS) return layers;
  throw failure('over-limit', `The network has ${offset} weights, and the limit is ${MAX_WEIGHTS}.`, 'Lower "hidden".');
}

/** Uniform within ±1/√inputs, as in PyTorch. */
export function initialState(encoding: Encoding, settings: Pick<Settings, 'hidden' | 'seed'>): State {
  const layers = layersOf(encoding, settings);
  const count = endOf(layers.at(-1) as Layer);
  const [weights, random] = [new Float32Array(count), randomOf(settings.seed)];
  for (const layer of layers) {
    for (let at = layer.offset; at < endOf(layer); at++) weights[at] = (2 * random() - 1) / Math.sqrt(layer.inputs);
  }
  return { weights, means: new Float32Array(count), squares: new Float32Array(count), steps: 0 };
}
