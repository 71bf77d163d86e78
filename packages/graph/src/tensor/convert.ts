// Between the tensors that pipelines pass around and those that operators compute on.
import { ARRAY_OF, type ElementType, type Tensor } from '@inferloom/core';
import { allocateNumbers } from './cast';
import { contiguous } from './move';
import type { NumberArray, View } from './view';

/** Shares the tensor's array where arithmetic can use it. A 64-bit integer past 2^53 is rounded. */
export function toView({ type, shape, data }: Tensor): View & { type: ElementType } {
  const isUsable = data.constructor === allocateNumbers(type, 0).constructor;
  return { type, shape, data: isUsable ? (data as NumberArray) : Float64Array.from<unknown>(data, Number) };
}

/** The result shares no memory with the view. */
export function fromView(view: View & { type: ElementType }): Tensor {
  const [{ type, shape }, numbers] = [view, contiguous(view)];
  const Elements = ARRAY_OF[type] as Float32ArrayConstructor;
  const data = type.endsWith('int64')
    ? Elements.from(numbers, BigInt as never)
    : view.strides && numbers instanceof Elements
      ? numbers
      : new Elements(numbers);
  return { type, shape: [...shape], data };
}
