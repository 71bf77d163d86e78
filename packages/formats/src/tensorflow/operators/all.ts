import { unsupported, type Value } from '@inferloom/graph/build';
import { layerInputs } from '../../layer-inputs';
import { tableOf } from '../../tables';
import { NodeAttributes, type Settings } from '../attributes';
import { ARITHMETIC } from './arithmetic';
import { BLOCKS } from './blocks';
import { GATHERING } from './gathering';
import { IMAGES } from './images';
import { LOGIC } from './logic';
import { NORMALISATION } from './normalisation';
import { PRODUCTS } from './products';
import { RANDOM } from './random';
import { REDUCTION } from './reduction';
import { SHAPES } from './shapes';
import { SLICING } from './slicing';
import { UNARY } from './unary';
import { WINDOWS } from './windows';

/** The operators that take tensors and give tensors. */
export const OPERATORS = tableOf(
  ARITHMETIC,
  BLOCKS,
  GATHERING,
  IMAGES,
  LOGIC,
  NORMALISATION,
  PRODUCTS,
  RANDOM,
  REDUCTION,
  SHAPES,
  SLICING,
  UNARY,
  WINDOWS,
);

export function runOperator(op: string, inputs: Value[], attributes: NodeAttributes): Value[] {
  const operator = OPERATORS.get(op) ?? unsupported(`the operator "${op}"`);
  return [operator({ ...layerInputs(inputs), attributes })].flat();
}

/** Translates one operator, by TensorFlow's names, for a format whose operators are like them. */
export const translateOperator = (op: string, inputs: Value[], settings: Settings = {}): Value[] =>
  runOperator(op, inputs, new NodeAttributes(settings));
