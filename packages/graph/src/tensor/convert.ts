// Between the arrays that pipelines and files hold, and those that arithmetic works on.
import { ARRAY_OF, type ElementType, type Tensor } from '@inferloom/core';
import type { NumericData } from './bytes';
import { allocateNumbers } from './cast';
import { contiguous } from './move';
import type { NumberArray, View } from './view';

/** The same array where arithmetic can use it. A 64-bit integer past 2^53 is rounded. */
export function toNumbers(type: ElementType, elements: ArrayLike<unknown>): NumberArray {
  const Numbers = allocateNumbers(type, 0).constructor as Float64ArrayConstructor;
  if (elements instanceof Numbers) return elements;
  const isBig = elements instanceof BigInt64Array || elements instanceof BigUint64Array;
  return isBig
    ? new Numbers(elements.length).map((_, i) => Number(elements[i]))
    : new Numbers(elements as ArrayLike<number>);
}

/** The array that a tensor of this type has, which may be the same one. 64-bit integers saturate. */
export function fromNumbers(type: ElementType, numbers: NumberArray): NumericData {
  if (type === 'int64' || type === 'uint64') {
    const most = 2n ** (type === 'int64' ? 63n : 64n) - 1n;
    const whole = (x: number): bigint => (x >= most ? most : BigInt(Math.trunc(Math.max(x, -(2 ** 63))) || 0));
    return ARRAY_OF[type].from(Array.from(numbers, whole));
  }
  const Elements = ARRAY_OF[type] as Float32ArrayConstructor;
  return numbers instanceof Elements ? numbers : new Elements(numbers);
}

export const toView = ({ type, shape, data }: Tensor): View & { type: ElementType } => ({
  type,
  shape,
  data: toNumbers(type, data),
});

/** The result shares no memory with the view. */
export function fromView(view: View & { type: ElementType }): Tensor {
  const data = fromNumbers(view.type, contiguous(view));
  return { type: view.type, shape: [...view.shape], data: data === view.data ? data.slice() : data };
}
