import { defineStep, failure, options, withDefault } from '@inferloom/core';
import { concatenate } from '@inferloom/tensors/arrays/concat';
import * as z from 'zod/mini';
import { convert, RECORDS } from './cells';

export const concat = defineStep({
  name: 'konduit.concat',
  description: 'Joins the cells at each position of all the records, as `tensor.concat` does, and gives one record.',
  options: options({
    axes: withDefault('The dimension for each position, where it is not 0.', z.record(z.string(), z.int()), {}),
  }),
  inputs: { records: RECORDS },
  outputs: { records: RECORDS },
  run({ records }, { options: { axes } }) {
    const [first] = records;
    if (!first || records.some((cells) => cells.length !== first.length))
      throw failure('invalid-input', 'There are no records, or they differ in length.', 'Send the same cells in each.');
    const column = (place: number) => records.map((cells) => convert(cells[place], 'tensor', `Cell ${place}`));
    return { records: Array.of(first.map((_, place) => concatenate(column(place), axes[place] ?? 0))) };
  },
});
