// Puts a segment's kernels into dispatches. Those that wait for the same earlier ones share one, as a transformer's
// queries, keys and values do, or a detector's heads. A GPU would else run them one after another, half idle.

import { refuse } from '../../errors';
import type { FeatureMap } from '../../program/buffers';
import type { Kernel } from '../kernels/kernel';
import { functionsOf, MOST_PARAMETERS } from '../kernels/shader';

/** A shader takes as many registers as its greediest function, and as long to compile as all of them. */
const MOST_FUNCTIONS = 6;

export interface Dispatch {
  kernels: Kernel[];
  /** The buffer of weights that it reads, if any. */
  buffer?: number;
}

/** With each kernel's row, and the last one. */
export const parametersIn = (kernels: Kernel[]): number =>
  kernels.reduce((sum, { parameters }) => sum + 1 + parameters.length, 1);

/** `kernels` are in an order that can run. `bufferOf` gives the buffer that holds a matrix. */
export function inDispatches(kernels: Kernel[], bufferOf: (matrix: number) => number): Dispatch[] {
  const dispatches: Dispatch[] = [];
  const places = new Map<FeatureMap, number>();
  for (const kernel of kernels) {
    if (parametersIn([kernel]) > MOST_PARAMETERS) refuse('a join of so many tensors on the GPU');
    const buffer = kernel.layer.kind === 'conv' ? bufferOf(kernel.layer.matrix) : undefined;
    function takesIt({ kernels: own, buffer: bound = buffer }: Dispatch): boolean {
      const all = [...own, kernel];
      const fits = parametersIn(all) <= MOST_PARAMETERS && functionsOf(all).length <= MOST_FUNCTIONS;
      return fits && bound === (buffer ?? bound);
    }
    let place = Math.max(0, ...[...kernel.reads].map((map) => (places.get(map) ?? -1) + 1));
    while (dispatches[place] && !takesIt(dispatches[place] as Dispatch)) place++;
    const dispatch = dispatches[place] ?? { kernels: [] };
    dispatches[place] = { kernels: [...dispatch.kernels, kernel], buffer: dispatch.buffer ?? buffer };
    places.set(kernel.layer.output, place);
  }
  return dispatches;
}
