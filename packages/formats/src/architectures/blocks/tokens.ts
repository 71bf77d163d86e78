// From a tokeniser's numbers to vectors.
import type { Features, Network } from './network';

export const tokenInput = (network: Network, name: string): string => network.input(name, ['batch', 'tokens'], 'int64');

/** The rows of an embedding table. */
export function lookUp(network: Network, prefix: string, indices: string, width: number | null = null): Features {
  const table = network.weights.take(`${prefix}.weight`, [null, width]);
  return { name: network.op('Gather', [network.stored(table), indices]), width: table.shape[1] as number };
}

/** 0 where a float mask is 1, and where it is 0 a number so low that no softmax or maximum takes it. */
export function penaltyOf(network: Network, mask: string, newAxes: number[]): string {
  const penalty = network.op('Mul', [network.op('Sub', [mask, network.scalar(1)]), network.scalar(1e9)]);
  return network.op('Unsqueeze', [penalty, network.integers(newAxes)]);
}
