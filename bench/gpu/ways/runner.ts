import type { Image } from '../../../packages/core/src';

export type Outputs = Record<string, ArrayLike<number>>;

export interface Run {
  outputs: Outputs;
  ms: number;
  /** What did the work, where that is the engine's choice. */
  by?: string;
}

/** Prepares for a frame, untimed, and gives the call that is repeated. */
export type Runner = (frame: Image) => () => Promise<Run>;

export async function timed(work: () => Promise<Outputs>): Promise<Run> {
  const start = performance.now();
  const outputs = await work();
  return { outputs, ms: performance.now() - start };
}

export const dataOf = (tensors: Record<string, { data: unknown }>): Outputs =>
  Object.fromEntries(Object.entries(tensors).map(([name, { data }]) => [name, data as ArrayLike<number>]));
