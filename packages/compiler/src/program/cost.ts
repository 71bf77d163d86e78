// The rule that leaves a model to ONNX Runtime when its reference operators would cost more than its kernels save.
import { refuse } from '../errors';
import type { Work } from './program';

/** What the kernels save on so many multiply-adds, in plain SIMD, pays for copying one element in TypeScript. */
const COPY_COST = 25;
/** Computing an element takes as long as copying so many. */
const COMPUTE_FACTOR = 4;
/** So many copies take a fraction of a millisecond, which is not worth the download of another engine. */
const FREE_COPIES = 100_000;

export function checkCost(work: Work, threads: number, copyCost = COPY_COST): void {
  const { multiplyAdds, copied, computed, isDecoding, costliest } = work;
  if (isDecoding || copyCost === 0) return;
  const copies = copied + COMPUTE_FACTOR * computed;
  const culprit = costliest ? `, most of all ${costliest}` : '';
  if (Number.isNaN(copies)) refuse(`reference operators on tensors whose size only a run settles${culprit}`);
  // Threads speed up both engines' products, and not the reference operators.
  if ((copies - FREE_COPIES) * copyCost * threads > multiplyAdds)
    refuse(
      `so much work in reference operators (${Math.round(copied + computed)} elements for ${multiplyAdds} multiply-adds${culprit})`,
    );
}
