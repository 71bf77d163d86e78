// A network and its arrays, as they pass between Python and Node.
import type { Examples } from '@inferloom/train/encode';
import type { Encoding } from '@inferloom/train/encoding';
import { endOf, type Layer, layersOf, type State } from '@inferloom/train/network';
import type { Settings } from '@inferloom/train/settings';
import { createTrainer, type Trainer } from '@inferloom/train/trainer';

export interface Network {
  encoding: Encoding;
  settings: Settings;
}

export const countWeights = ({ encoding, settings }: Network): number =>
  endOf(layersOf(encoding, settings).at(-1) as Layer);

export const floatsOf = ({ buffer, byteOffset, length }: Uint8Array): Float32Array =>
  new Float32Array(buffer, byteOffset, length / 4);

export const partsOf = ({ weights, means, squares }: State): Float32Array[] => [weights, means, squares];

/** The bytes are so many arrays as long as the weights, and then a block's features, targets and weights. */
export function unpack(
  network: Network,
  bytes: Uint8Array,
  count: number,
): { arrays: Float32Array[]; examples: Examples } {
  const [floats, length] = [floatsOf(bytes), countWeights(network)];
  const arrays = Array.from({ length: count }, (_, index) => floats.subarray(index * length, (index + 1) * length));
  const block = floats.subarray(count * length);
  const rows = block.length / (network.encoding.width + 2);
  const end = rows * network.encoding.width;
  const [features, targets, weights] = [
    block.subarray(0, end),
    block.subarray(end, end + rows),
    block.subarray(end + rows),
  ];
  return { arrays, examples: { features, targets, weights } };
}

/** Keeps the last network's kernels, since a fit asks for the same ones in every round. */
export function trainerCache(): (network: Network) => Trainer {
  let last: { key: string; trainer: Trainer } | undefined;
  return ({ encoding, settings }) => {
    const key = JSON.stringify([encoding.width, encoding.target, settings]);
    if (last?.key !== key) last = { key, trainer: createTrainer(encoding, settings) };
    return last.trainer;
  };
}
