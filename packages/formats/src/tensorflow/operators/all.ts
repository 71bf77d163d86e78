import { quoted } from '@inferloom/core';
import type { Value } from '@inferloom/graph/build/value';
import { invalid, unsupported } from '@inferloom/graph/errors';
import { Attributes, type Settings } from '../attributes';
import { ARITHMETIC } from './arithmetic';
import { BLOCKS } from './blocks';
import { UNARY } from './curves';
import { GATHERING } from './gathering';
import { IMAGES } from './images';
import { LOGIC } from './logic';
import { NORMALISATION } from './normalisation';
import type { Operators } from './operands';
import { PRODUCTS } from './products';
import { RANDOM } from './random';
import { REDUCTION } from './reduction';
import { SHAPES } from './shapes';
import { SLICING } from './slicing';
import { WINDOWS } from './windows';

/** The operators that take tensors and give tensors. */
export const OPERATORS: Operators = {
  ...ARITHMETIC,
  ...BLOCKS,
  ...UNARY,
  ...GATHERING,
  ...IMAGES,
  ...LOGIC,
  ...NORMALISATION,
  ...PRODUCTS,
  ...RANDOM,
  ...REDUCTION,
  ...SHAPES,
  ...SLICING,
  ...WINDOWS,
};

export function runOperator(op: string, inputs: Value[], attributes: Attributes): Value[] {
  const operator = (Object.hasOwn(OPERATORS, op) && OPERATORS[op]) || unsupported(`the operator "${op}"`);
  const input = (index = 0): Value => inputs.at(index) ?? invalid(`it has no input ${index}`);
  return [operator({ inputs, input, attributes })].flat();
}

/** Translates one operator, by TensorFlow's names, for a format whose operators are like them. */
export function translateOperator(op: string, inputs: Value[], settings: Settings = {}): Value[] {
  const attributes = new Attributes(settings);
  const outputs = runOperator(op, inputs, attributes);
  return attributes.unread.length > 0 ? unsupported(`the attribute ${quoted(attributes.unread)}`) : outputs;
}
