import {
  defineStep,
  describeTensor,
  describeValue,
  failure,
  isTensor,
  options,
  type Tensor,
  withDefault,
} from '@inferloom/core';
import { concatenate as join } from '@inferloom/graph/tensor/move';
import * as z from 'zod/mini';

/** Not the config's order, which an offloaded step does not keep. */
const byName = new Intl.Collator('en', { numeric: true }).compare;

export const concat = defineStep({
  name: 'tensor.concat',
  description:
    'Joins tensors along a dimension. Each input is a tensor or a list of them, and they go in the order of their names: `a`, `b2`, `b10`.',
  options: options({ axis: withDefault('The dimension that grows. -1 is the last.', z.int(), 0) }),
  inputs: { '*': 'json' },
  outputs: { tensor: 'tensor' },
  load: ({ wiring }) => wiring.inputs.toSorted(byName),
  run(inputs, { options: { axis }, state: names }) {
    const tensors = names.flatMap((name) =>
      [inputs[name]].flat().map((value) => {
        if (isTensor(value)) return value;
        throw failure('invalid-input', `"${name}" holds ${describeValue(value)}.`, 'Connect tensors.');
      }),
    );
    return { tensor: concatenate(tensors, axis) };
  },
});

export function concatenate(tensors: readonly Tensor[], given: number): Tensor {
  const [first] = tensors;
  if (!first) throw failure('invalid-input', 'There is no tensor to join.', 'Give at least one.');
  const axis = given < 0 ? given + first.shape.length : given;
  if (first.shape[axis] === undefined)
    throw failure('tensor-mismatch', `${describeTensor(first)} has no dimension ${given}.`, 'Correct "axis".');
  const outline = ({ type, shape }: Tensor): string => String([type, ...shape.map((n, i) => (i === axis ? 0 : n))]);
  const odd = tensors.find((tensor) => outline(tensor) !== outline(first));
  if (odd) {
    const reason = `${describeTensor(first)} and ${describeTensor(odd)} cannot be joined along dimension ${axis}.`;
    throw failure('tensor-mismatch', reason, 'Give them one type, and the same other dimensions.');
  }
  const { shape, data } = join(tensors, axis);
  return { type: first.type, shape, data: tensors.length > 1 ? data : data.slice() };
}
