import type { Session, Tensors } from '@inferloom/core';
import { argMax } from '../tensor/reduce';

/** How closely one output of a copy follows the original's, over the items of all samples. */
export interface Agreement {
  output: string;
  items: number;
  meanCosine: number;
  leastCosine: number;
  /** The share of items whose largest element is in the same place. */
  top1: number;
}

/** For each float output. */
export async function compare(original: Session, copy: Session, samples: Tensors[]): Promise<Agreement[]> {
  const names = original.outputs.filter(({ type }) => type === 'float32').map(({ name }) => name);
  const scores = names.map((): { cosine: number; isSameTop: boolean }[] => []);
  for (const sample of samples) {
    const [expected, found] = [await original.run(sample, names), await copy.run(sample, names)];
    for (const [index, name] of names.entries()) {
      const [a, b] = [expected[name]?.data, found[name]?.data] as [Float32Array, Float32Array];
      scores[index]?.push({ cosine: cosine(a, b), isSameTop: argMax(a) === argMax(b) });
    }
  }
  return scores.map((all, index) => ({
    output: names[index] as string,
    items: all.length,
    meanCosine: all.reduce((sum, each) => sum + each.cosine, 0) / all.length,
    leastCosine: all.reduce((least, each) => Math.min(least, each.cosine), 1),
    top1: all.filter(({ isSameTop }) => isSameTop).length / all.length,
  }));
}

function cosine(a: Float32Array, b: Float32Array): number {
  if (a.length !== b.length) return 0;
  const dot = (x: Float32Array, y: Float32Array): number =>
    x.reduce((sum, value, i) => sum + value * (y[i] as number), 0);
  const [first, second] = [dot(a, a), dot(b, b)];
  return first === 0 || second === 0 ? Number(first === second) : dot(a, b) / Math.sqrt(first * second);
}
