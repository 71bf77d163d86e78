import {
  ARRAY_OF,
  castTensor,
  choice,
  defineStep,
  described,
  describeTensor,
  type ElementType,
  failure,
  options,
  sizeOf,
  type Tensor,
  withDefault,
} from '@inferloom/core';
import * as z from 'zod/mini';

export const elementType = choice(...(Object.keys(ARRAY_OF) as ElementType[]));

export const cast = defineStep({
  name: 'tensor.cast',
  description: 'Changes the element type. Floats may round; any other value that the type cannot hold is an error.',
  options: options({
    type: described('The new type.', elementType),
    truncate: withDefault('For a type of integers, drops fractions.', z.boolean(), false),
  }),
  inputs: { tensor: 'tensor' },
  outputs: { tensor: 'tensor' },
  rowwise: () => true,
  load: ({ options: { type } }) => type,
  run: ({ tensor }, { options: { type, truncate } }) => ({ tensor: (truncate ? truncated : castTensor)(tensor, type) }),
  shapes: ({ tensor }, type) => ({ tensor: { type, shape: tensor?.shape } }),
});

/** A cast that rounds floats towards zero where they become integers. */
export function truncated(tensor: Tensor, type: ElementType): Tensor {
  if (!tensor.type.startsWith('float') || !type.includes('int')) return castTensor(tensor, type);
  return castTensor({ ...tensor, data: (tensor.data as Float32Array).map(Math.trunc) }, type);
}

const hasOneRest = z.refine<(number | null)[]>(
  (shape) => shape.indexOf(-1) === shape.lastIndexOf(-1),
  'Only one dimension can be -1.\nGive the others their lengths.',
);

export const reshape = defineStep({
  name: 'tensor.reshape',
  description: 'Gives the same elements another shape. `[null, -1]` flattens each item of a batch.',
  options: options({
    shape: described(
      'The new lengths. `null` keeps that of the same dimension, and -1 takes what is left.',
      z.array(z.nullable(z.int().check(z.gte(-1)))).check(hasOneRest),
    ),
  }),
  inputs: { tensor: 'tensor' },
  outputs: { tensor: 'tensor' },
  rowwise: (_, { shape }) => shape[0] === null || shape[0] === -1,
  load: ({ options: { shape } }) => shape,
  run({ tensor }, { state: wanted }) {
    const shape = resolveShape(wanted, tensor.shape);
    if (shape.every(Number.isInteger) && sizeOf(shape) === sizeOf(tensor.shape))
      return { tensor: { type: tensor.type, shape, data: tensor.data } };
    const reason = `${describeTensor(tensor)} cannot take the shape ${JSON.stringify(wanted)}.`;
    throw failure('tensor-mismatch', reason, 'Correct "shape", or the tensor.');
  },
  shapes({ tensor }, wanted) {
    const lengths = resolveShape(wanted, tensor?.shape?.map((length) => length ?? Number.NaN) ?? [Number.NaN]);
    return { tensor: tensor && { type: tensor.type, shape: lengths.map((n) => (Number.isInteger(n) ? n : null)) } };
  },
});

/** NaN where a length cannot be told. Kept dimensions cancel, so a batch of none still has its other lengths. */
function resolveShape(wanted: (number | null)[], from: number[]): number[] {
  const given = wanted.filter((length): length is number => length !== null && length >= 0);
  const rest = sizeOf(from.filter((_, axis) => wanted[axis] !== null)) / sizeOf(given);
  return wanted.map((length, axis) => (length === -1 ? rest : (length ?? from[axis] ?? Number.NaN)));
}
