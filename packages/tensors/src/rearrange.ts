import { defineStep, described, describeTensor, failure, options, sizeOf } from '@inferloom/core';
import { permute } from '@inferloom/graph/tensor/rearrange';
import * as z from 'zod/mini';

const isPermutation = z.refine<number[]>(
  (order) => order.every((_, axis) => order.includes(axis)),
  'This is not an order of dimensions.\nName each once, from 0, as in [0, 3, 1, 2].',
);

export const transpose = defineStep({
  name: 'tensor.transpose',
  description: 'Puts the dimensions in another order. `[0, 3, 1, 2]` turns NHWC into NCHW.',
  options: options({
    order: described('For each new dimension, the one that it was.', z.array(z.int()).check(isPermutation)),
  }),
  inputs: { tensor: 'tensor' },
  outputs: { tensor: 'tensor' },
  load: ({ options: { order } }) => order,
  run({ tensor }, { state: order }) {
    if (tensor.shape.length === order.length) return { tensor: permute(tensor, order) };
    const reason = `${describeTensor(tensor)} does not have ${order.length} dimensions.`;
    throw failure('tensor-mismatch', reason, 'Correct "order".');
  },
  shapes: ({ tensor }, order) => ({
    tensor: tensor && { type: tensor.type, shape: order.map((axis) => tensor.shape?.[axis] ?? null) },
  }),
});

export const at = defineStep({
  name: 'tensor.at',
  description:
    'One slice along the first dimension, without that dimension. In a `forEach` over indices, it splits several tensors together.',
  inputs: { tensor: 'tensor', index: 'tensor' },
  outputs: { tensor: 'tensor' },
  run({ tensor, index }) {
    const [count = 0, ...shape] = tensor.shape;
    const position = Number(index.data[0]);
    if (index.data.length !== 1 || !Number.isInteger(position) || position < 0 || position >= count) {
      const reason = `${describeTensor(tensor)} has no slice [${index.data.slice(0, 4)}].`;
      throw failure('tensor-mismatch', reason, 'Give one whole number below its first dimension.');
    }
    const size = sizeOf(shape);
    return { tensor: { type: tensor.type, shape, data: tensor.data.slice(position * size, (position + 1) * size) } };
  },
  shapes: ({ tensor }) => ({ tensor: tensor && { type: tensor.type, shape: tensor.shape?.slice(1) } }),
});
