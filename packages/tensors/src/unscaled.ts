import { failure, type ModelInfo, type Tensor } from '@inferloom/core';

/** Tensors whose pixels run from 0 to 255 by default, since `image.toTensor` had no model, `mean` or `scale`. */
export const unscaled = new WeakSet<Tensor>();

export function refuseUnscaled(tensor: Tensor, { name, preprocessing }: ModelInfo): void {
  if (!unscaled.has(tensor) || !preprocessing?.scale.some((each) => each !== 1)) return;
  const reason = `The model "${name}" takes scaled pixels, and these run from 0 to 255.`;
  throw failure('invalid-config', reason, `Give image.toTensor "model: ${name}", or "scale".`);
}
