// The rule that leaves a model to ONNX Runtime when its reference operators would cost more than its kernels save.
import { refuse } from '../../errors';
import type { Work } from '../../program/program';

/** What the kernels save on so many multiply-adds, in plain SIMD, pays for copying one element in TypeScript. */
export const COPY_COST = 50;
/** Computing an element takes as long as copying so many. */
const COMPUTE_FACTOR = 6;
/** So many copies take some tens of microseconds, which is not worth the download of another engine. */
const FREE_COPIES = 10_000;

export function checkCost(work: Work, threads: number, copyCost: number): void {
  const { multiplyAdds, denseMultiplyAdds, copied, computed, isImageNetwork } = work;
  if (isImageNetwork) return;
  const copies = copied + COMPUTE_FACTOR * computed;
  if (Number.isNaN(copies)) refuse('reference operators on tensors whose size only a run settles');
  // A dense layer fills one row of a register tile, and so may lose what a convolution of its size gains.
  const gain = multiplyAdds - denseMultiplyAdds;
  if (gain <= 0) refuse('a model of this form that is not mostly convolutions');
  // Threads speed up both engines' convolutions, and not the reference operators.
  if ((copies - FREE_COPIES) * copyCost * threads > gain)
    refuse(`so much work in reference operators (${copied + computed} elements for ${multiplyAdds} multiply-adds)`);
}
