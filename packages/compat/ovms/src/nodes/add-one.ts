import { options, withDefault } from '@inferloom/core';
import * as z from 'zod/mini';
import { floats, stockNode } from './stock-node';

const whole = z.int().check(z.gte(0));

export const addOne = stockNode({
  name: 'add_one',
  description: "OVMS's example node, which adds to ten numbers.",
  options: options({
    add_number: withDefault('What to add.', whole, 1),
    sub_number: withDefault('What to subtract after that.', whole, 0),
  }),
  inputs: ['input_numbers'],
  outputs: ['output_numbers'],
  ports: () => ({ inputs: { input_numbers: floats(1, 10) }, outputs: { output_numbers: floats(1, 10) } }),
  run: ({ input_numbers: numbers }, { add_number, sub_number }) => ({
    output_numbers: { ...numbers, data: numbers.data.map((value) => Math.fround(value + add_number) - sub_number) },
  }),
});
