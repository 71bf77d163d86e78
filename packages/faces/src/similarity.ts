import { failure } from '@inferloom/core/errors';

/** The cosine of two embeddings, from −1 to 1. What counts as the same person depends on the embedder. */
export function similarity(a: ArrayLike<number>, b: ArrayLike<number>): number {
  if (a.length !== b.length) {
    const reason = `One embedding has ${a.length} numbers and the other ${b.length}.`;
    throw failure('invalid-input', reason, 'Compare embeddings from the same model.');
  }
  const dot = (u: ArrayLike<number>, v: ArrayLike<number>): number => {
    let sum = 0;
    for (let i = 0; i < u.length; i++) sum += (u[i] as number) * (v[i] as number);
    return sum;
  };
  return dot(a, b) / (Math.sqrt(dot(a, a) * dot(b, b)) || 1);
}
