import { failure, type ModelInfo, type Tensor } from '@inferloom/core';

/** Tensors of pixels from 0 to 255 that nobody asked to have so: `image.toTensor` had no model, `mean` or `scale`. */
export const unscaled = new WeakSet<Tensor>();

export function refuseUnscaled(tensor: Tensor, { name, preprocessing }: ModelInfo): void {
  if (!unscaled.has(tensor) || !preprocessing?.scale.some((each) => each !== 1)) return;
  const reason = `The model "${name}" takes scaled pixels, and these run from 0 to 255.`;
  throw failure('invalid-config', reason, `Give image.toTensor "model: ${name}", or "scale".`);
}
