// The rule that leaves a model to ONNX Runtime when its reference operators would cost more than its kernels save.

import { refuse } from '../../errors';
import type { Work } from '../../program/program';

/** ONNX Runtime's time for so many multiply-adds, less the kernels', pays for copying one element in TypeScript. */
export const COPY_COST = 40;
/** Computing an element takes as long as copying so many. */
const COMPUTE_FACTOR = 6;
/** So many copies take less time than ONNX Runtime spends on any run. */
const FREE_COPIES = 10_000;

/** Threads speed up both engines' convolutions, and not the reference operators. */
export function checkCost(work: Work, threads: number, copyCost: number): void {
  const { multiplyAdds, copied, computed, isImageNetwork } = work;
  if (isImageNetwork) return;
  if (multiplyAdds === 0) refuse('a model with no convolution, unless it takes just one image');
  const copies = copied + COMPUTE_FACTOR * computed;
  if (Number.isNaN(copies)) refuse('reference operators on tensors whose size only a run settles');
  if ((copies - FREE_COPIES) * copyCost * threads > multiplyAdds)
    refuse(
      `so much work in reference operators (${copied + computed} elements, beside ${multiplyAdds} multiply-adds in kernels)`,
    );
}
