// Steps that read a value from each row of a matrix.

import {
  castTensor,
  defineStep,
  described,
  describeTensor,
  type Fields,
  failure,
  options,
  sizeOf,
  type Tensor,
  withDefault,
} from '@inferloom/core';
import { argMax } from '@inferloom/graph/tensor/reduce';
import * as z from 'zod/mini';
import { checkLabelCount, labelOf, labelOptions, loadLabels } from '../labels';

const unwrap = withDefault(
  'Gives a bare value in place of a list of one. The outputs are then `json`.',
  z.boolean(),
  false,
);

const unwrapped = <T>(list: T[], isWanted: boolean): T[] => (isWanted && list.length === 1 ? (list[0] as T[]) : list);

const allOf = (names: string[], kind: Fields[string]): Fields => Object.fromEntries(names.map((name) => [name, kind]));

/** `[C]` is one row, and `[N,C]` is N. Dimensions of 1 may come between or after. */
function rowsOf(tensor: Tensor): { width: number; rows: Float64Array[] } {
  const [count = 1, ...rest] = tensor.shape.length > 1 ? tensor.shape : [1, ...tensor.shape];
  const width = sizeOf(rest);
  if (width === 0 || rest.filter((length) => length > 1).length > 1)
    throw failure('tensor-mismatch', `${describeTensor(tensor)} is not rows of values.`, 'Give [C] or [N,C].');
  const { data } = castTensor(tensor, 'float64');
  return { width, rows: Array.from({ length: count }, (_, row) => data.subarray(row * width, (row + 1) * width)) };
}

export const argmax = defineStep({
  name: 'tensor.argmax',
  description: 'The best class of each row of scores. It applies no softmax.',
  options: options({ ...labelOptions, unwrap }),
  models: { model: { infoOnly: true } },
  inputs: { tensor: 'tensor' },
  outputs: { index: 'number[]', label: 'string[]', score: 'number[]' },
  ports: (given) => (given.unwrap ? { outputs: allOf(['index', 'label', 'score'], 'json') } : {}),
  rowwise: ({ tensor }, given) => tensor.shape.length > 1 && !given.unwrap,
  load: loadLabels,
  run({ tensor }, { options: given, state: labels }) {
    const { width, rows } = rowsOf(tensor);
    checkLabelCount(labels, width);
    const indices = rows.map(argMax);
    const each = <T>(read: (index: number, row: number) => T): T[] => unwrapped(indices.map(read), given.unwrap);
    return {
      index: each((index) => index),
      label: each((index) => labelOf(labels, index)),
      score: each((index, row) => rows[row]?.[index] as number),
    };
  },
});

export const columns = defineStep({
  name: 'tensor.columns',
  description: 'Names columns of a matrix. Each is an output, with a number for each row.',
  options: options({
    columns: described('The index of each, such as `{ price: 0 }`.', z.record(z.string(), z.int().check(z.gte(0)))),
    unwrap,
  }),
  inputs: { tensor: 'tensor' },
  outputs: { '*': 'number[]' },
  ports: (given) => ({ outputs: allOf(Object.keys(given.columns), given.unwrap ? 'json' : 'number[]') }),
  rowwise: ({ tensor }, given) => tensor.shape.length > 1 && !given.unwrap,
  run({ tensor }, { options: given }) {
    const { width, rows } = rowsOf(tensor);
    const entries = Object.entries(given.columns).map(([name, index]) => {
      const values = rows.map((row) => row[index] as number);
      if (index < width) return [name, unwrapped(values, given.unwrap)];
      const reason = `${describeTensor(tensor)} has no column ${index}, for "${name}".`;
      throw failure('tensor-mismatch', reason, 'Count the columns from 0.');
    });
    return Object.fromEntries(entries);
  },
});
