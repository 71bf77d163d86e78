import * as g from '@inferloom/graph/build';
import { type Dim, invalid, mayEqual, product, show, unsupported, type Value } from '@inferloom/graph/build';
import { activate } from './activations';
import {
  type Call,
  firstInput,
  inputOf,
  KerasTensor,
  keepingMask,
  type Translator,
  type Translators,
  weightOf,
} from './call';

/** Keras saves a LoRA merged into its kernel. A quantised layer has other weights. */
function readLoraOptions({ options }: Call): void {
  options.ignore('lora_rank', 'lora_alpha');
  options.off('quantization_config');
}

function dense(x: Value, call: Call): Value {
  readLoraOptions(call);
  const units = call.options.integer('units');
  const kernel = weightOf(call, 0, [g.lengthOf(x, -1), units]);
  const bias = call.options.flag('use_bias', true) ? weightOf(call, 1, [units]) : undefined;
  // On a map it is a pointwise convolution, which keeps the map's layout.
  if (x.shape.length === 4) {
    const filters = g.unsqueeze(g.swapLast(kernel), [2, 3]);
    const result = g.inChannelsFirst(x, (planes) => g.pointwise(planes, filters, bias));
    return activate(result, call);
  }
  return activate(bias ? g.add(g.matMul(x, kernel), bias) : g.matMul(x, kernel), call);
}

/** Multiplies the last `depth` axes of `x` by the first of the kernel. */
export function contract(x: Value, kernel: Value, depth: number): Value {
  const [outer, inner] = [x.shape.slice(0, -depth), kernel.shape.slice(0, depth)];
  const made = kernel.shape.slice(depth) as number[];
  if (outer.length === 0 || !inner.every((length, axis) => mayEqual(length, x.shape[outer.length + axis])))
    invalid(`a kernel of ${show(kernel.shape)} does not suit ${show(x.shape)}`);
  const [kept, rows] = [outer.map(() => 0), product(inner) as number];
  const matrix = g.reshape(kernel, [rows, product(made) as number]);
  return g.reshape(g.matMul(g.reshape(x, [...kept, rows]), matrix), [...kept, ...made]);
}

/** Letters that an equation does not have, for the axes that its `...` stands for. */
const SPARE_LETTERS = 'ZYXWVUTSRQPONMLKJIHGFEDCBAzyxwvutsrqponm';

function einsum(equation: string, x: Value, kernel: Value): { value: Value; letters: string } {
  const [, before = '', right = '', after = ''] =
    /^([a-z.]{1,20}),([a-z]{1,16})->([a-z.]{1,20})$/i.exec(equation) ??
    unsupported(`equation="${equation.slice(0, 80)}"`);
  const spare = [...SPARE_LETTERS].filter((letter) => !equation.includes(letter));
  const elided = spare.slice(0, Math.max(0, x.shape.length - before.length + 3)).join('');
  const [left, letters] = [before.replace('...', elided), after.replace('...', elided)];
  const lengthAt = (letter: string): Dim | undefined =>
    kernel.shape[right.indexOf(letter)] ?? x.shape[left.indexOf(letter)];
  const hasRanks = left.length === x.shape.length && right.length === kernel.shape.length;
  const hasLengths = [...left].every((letter, axis) => mayEqual(x.shape[axis], lengthAt(letter)));
  if (!hasRanks || !hasLengths || ![...letters].every(lengthAt))
    invalid(`"${equation}" does not suit ${show(x.shape)} and ${show(kernel.shape)}`);
  const depth = [...right].filter((letter) => left.includes(letter)).length;
  const isProduct =
    depth > 0 && left.endsWith(right.slice(0, depth)) && letters === left.slice(0, -depth) + right.slice(depth);
  const shape = [...letters].map(lengthAt) as Dim[];
  const value = isProduct
    ? contract(x, kernel, depth)
    : g.emit('Einsum', [x, kernel], { equation: `${left},${right}->${letters}` }, { shape });
  return { value, letters };
}

const einsumDense: Translator = (call) => {
  const { options } = call;
  readLoraOptions(call);
  // The kernel has the same lengths.
  options.ignore('output_shape');
  options.off('gptq_unpacked_column_size');
  const { value, letters } = einsum(String(options.get('equation')), inputOf(call), weightOf(call, 0));
  const axes = options.get('bias_axes');
  if (!axes) return activate(value, call);
  const shape = [...letters].map((letter, axis) => (String(axes).includes(letter) ? g.lengthOf(value, axis) : 1));
  return activate(g.add(value, g.reshape(weightOf(call, 1), shape)), call);
};

const embedding: Translator = (call) => {
  const { options } = call;
  readLoraOptions(call);
  options.ignore('input_length');
  options.off('sparse');
  const table = weightOf(call, 0, [options.integer('input_dim'), options.integer('output_dim')]);
  const value = firstInput(call);
  const mask = options.flag('mask_zero') ? g.cast(value, 'bool') : undefined;
  return new KerasTensor(g.gather(table, value, 0), mask);
};

export const DENSE: Translators = {
  Dense: keepingMask(dense),
  EinsumDense: einsumDense,
  Embedding: embedding,
};
