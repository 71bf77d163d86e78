import { defineStep, describeTensor, failure, optional, options, type Tensor, withDefault } from '@inferloom/core';
import * as z from 'zod/mini';

export const MAX_SHARDS = 10_000;

export const demultiply = defineStep({
  name: 'ovms.demultiply',
  description:
    'Counts the shards of tensors that OVMS would split together. A `forEach` takes `indices`, and `tensor.at` inside it gives each shard.',
  options: options({
    count: optional('How many there must be.', z.int().check(z.gte(1), z.lte(MAX_SHARDS))),
    abortOnZero: withDefault('With none, fails with `no-content`, as OVMS does.', z.boolean(), false),
  }),
  inputs: { '*': 'tensor' },
  outputs: { indices: 'tensor' },
  load: ({ options: { count } }) => ({ count }),
  run(inputs, { options: { count, abortOnZero } }) {
    const length = count ?? Object.values(inputs)[0]?.shape[0] ?? 0;
    for (const [name, tensor] of Object.entries(inputs)) {
      if (tensor.shape[0] === length) continue;
      const reason = `"${name}" is ${describeTensor(tensor)}, which is not ${length} shards.`;
      const remedy = count
        ? 'Set "demultiply_count" to -1 if their number varies.'
        : 'Give each the same first dimension.';
      throw failure('tensor-mismatch', reason, remedy);
    }
    if (length > MAX_SHARDS) {
      throw failure(
        'tensor-mismatch',
        `${length} shards are over the limit of ${MAX_SHARDS}.`,
        'Send fewer at a time.',
      );
    }
    if (length === 0 && abortOnZero) {
      const remedy = 'For empty outputs instead, turn off the abort on zero shards.';
      throw failure('no-content', 'Pipeline execution aborted due to no content from custom node.', remedy);
    }
    const indices: Tensor = { type: 'int32', shape: [length], data: Int32Array.from({ length }, (_, index) => index) };
    return { indices };
  },
  shapes: (inputs, { count }) => ({
    indices: { type: 'int32', shape: [count ?? Object.values(inputs)[0]?.shape?.[0] ?? null] },
  }),
});
