// The operators that run in plain TypeScript.
import { sizeOf } from '@inferloom/core';
import { invalid } from '@inferloom/graph/errors';
import { mayEqual } from '@inferloom/graph/ops/dims';
import { loadOperators } from '@inferloom/graph/ops/load';
import type { Evaluated, Operator, Operators } from '@inferloom/graph/ops/operator';
import { contiguous } from '@inferloom/graph/tensor/move';

/** A 1×1 convolution to one channel, with which YOLO's decoding turns distributions into distances. */
export const WEIGHTED_SUM = 'WeightedSum';

const weightedSum: Operator = {
  infer: ([{ shape }, filter]) =>
    mayEqual(shape[1], filter?.shape[1]) ? { shape: shape.with(1, 1) } : invalid('a filter does not fit its input'),
  evaluate([x, filter], _, { shape }) {
    const [images = 0, planes = 0, ...size] = x.shape;
    const [from, weights, area] = [contiguous(x), contiguous(filter as Evaluated), sizeOf(size)];
    const data = new Float32Array(images * area);
    for (let plane = 0; plane < images * planes; plane++) {
      const [weight, to] = [weights[plane % planes] as number, Math.floor(plane / planes) * area];
      for (let i = 0; i < area; i++)
        data[to + i] = (data[to + i] as number) + weight * (from[plane * area + i] as number);
    }
    return { shape, data };
  },
};

/** A table that has these operators, if they exist. */
export async function loadReference(ops: string[]): Promise<Operators> {
  return { ...(await loadOperators(ops.filter((op) => op !== WEIGHTED_SUM))), [WEIGHTED_SUM]: weightedSum };
}

/** An array whose elements are made when they are first read. */
export function lazyArray(type: Evaluated['type'], shape: number[], make: () => Evaluated['data']): Evaluated {
  let data: Evaluated['data'] | undefined;
  return {
    type,
    shape,
    get data() {
      data ??= make();
      return data;
    },
  };
}
