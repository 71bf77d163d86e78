import { castTensor, type ElementType, type Tensor } from '@inferloom/core';

export function truncated(tensor: Tensor, type: ElementType): Tensor {
  if (!tensor.type.startsWith('float') || type.startsWith('float')) return castTensor(tensor, type);
  return castTensor({ ...tensor, data: (tensor.data as Float32Array).map(Math.trunc) }, type);
}
