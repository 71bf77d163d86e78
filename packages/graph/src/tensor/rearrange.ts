// Moves on whole tensors of any element type.
import type { Tensor } from '@inferloom/core';
import { contiguous } from './move';
import { transposed } from './view';

/** A copy with the axes in another order. */
export function permute(tensor: Tensor, order: number[]): Tensor {
  const view = transposed(tensor, order);
  return { type: tensor.type, shape: view.shape, data: contiguous(view) };
}

/** A row-major copy of a tensor whose elements are in column-major order, as Fortran stores them. */
export const fromColumnMajor = ({ type, shape, data }: Tensor): Tensor =>
  permute({ type, shape: shape.toReversed(), data }, [...shape.keys()].reverse());
