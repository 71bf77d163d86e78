import { failure } from '@inferloom/core/errors';
import { describeValue } from '@inferloom/core/values/kinds';

/** The cosine of two embeddings, from −1 to 1. What counts as a match depends on the embedder. */
export function similarity(a: ArrayLike<number>, b: ArrayLike<number>): number {
  for (const given of [a, b]) {
    if (typeof given === 'object' && typeof given?.length === 'number') continue;
    const remedy = 'Pass the "embedding" of each result. For JSON, save Array.from(embedding).';
    throw failure('invalid-input', `An embedding is ${describeValue(given)}, not a list of numbers.`, remedy);
  }
  if (a.length !== b.length) {
    const reason = `One embedding has ${a.length} numbers and the other ${b.length}.`;
    throw failure('invalid-input', reason, 'Compare embeddings from the same model.');
  }
  return dot(a, b) / (Math.sqrt(dot(a, a) * dot(b, b)) || 1);
}

export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += (a[i] as number) * (b[i] as number);
  return sum;
}
