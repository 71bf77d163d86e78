import { axisIn, count, isKnown } from '../ops/dims';
import { operatorNamed } from '../ops/table';
import { concat, gather, inverse, transpose } from './move';
import { pad } from './pad';
import { reduce } from './reduce';
import { reshape, shapeOf, unsqueeze } from './reshape';
import { emit, integers, isConstant, type Node, type Value } from './value';

/** An operand is `transpose(inner, perm)`. A rule does the node's work on `inner`, and transposes afterwards. */
type Rule = (node: Node, perm: number[]) => Value | undefined;

const permuted = <T>(items: T[], perm: number[]): T[] => perm.map((axis) => items[axis] as T);
const numbersOf = (value: Value | undefined): number[] | undefined =>
  value && isConstant(value) ? Array.from(value.data) : undefined;

/** An operand in the order of `inner`. */
function inside(operand: Value | undefined, perm: number[]): Value {
  const x = operand as Value;
  if (x.shape.length === 0) return x;
  return transpose(unsqueeze(x, count(perm.length - x.shape.length)), inverse(perm));
}

const elementwise: Rule = ({ op, inputs, attributes, outputs }, perm) => {
  if (outputs[0]?.shape.length !== perm.length) return undefined;
  const operands = inputs.map((input) => input && inside(input, perm));
  return transpose(emit(op, operands, attributes), perm);
};

const reduction: Rule = ({ op, inputs, attributes }, perm) => {
  const axes = (attributes.axes as number[] | undefined) ?? numbersOf(inputs[1]);
  if (!axes?.length) return undefined;
  const gone = axes.map((axis) => perm[axisIn(perm.length, axis)] as number);
  const keeps = attributes.keepdims !== 0;
  const left = keeps ? perm : perm.filter((axis) => !gone.includes(axis));
  const order = left.map((axis) => left.filter((other) => other < axis).length);
  return transpose(reduce(op, inside(inputs[0], perm), gone, keeps), order);
};

const concatRule: Rule = ({ inputs, attributes }, perm) => {
  const parts = inputs.map((input) => inside(input, perm));
  return transpose(concat(parts, perm.at(attributes.axis as number) as number), perm);
};

const padding: Rule = ({ inputs, attributes }, perm) => {
  const pads = numbersOf(inputs[1]);
  if (!pads) return undefined;
  const sides = [pads, pads.slice(perm.length)].flatMap((side) => permuted(side, inverse(perm)));
  return transpose(pad(inside(inputs[0], perm), sides, inputs[2], attributes.mode as string), perm);
};

const slicing: Rule = ({ inputs }, perm) => {
  const axes = numbersOf(inputs[3])?.map((axis) => perm.at(axis) as number);
  if (!axes) return undefined;
  return transpose(emit('Slice', inputs.with(0, inside(inputs[0], perm)).with(3, integers(axes))), perm);
};

const shapeRule: Rule = ({ inputs }, perm) => gather(shapeOf(inside(inputs[0], perm)), integers(perm), 0);

/** With one scale for the whole tensor, the order of its axes does not matter. */
const quantisation: Rule = ({ op, inputs }, perm) =>
  inputs[1]?.shape.length === 0 ? transpose(emit(op, inputs.with(0, inside(inputs[0], perm))), perm) : undefined;

const RULES = new Map(
  Object.entries({
    Concat: concatRule,
    Pad: padding,
    Slice: slicing,
    Shape: shapeRule,
    QuantizeLinear: quantisation,
    DequantizeLinear: quantisation,
  }),
);

export function ruleFor(op: string): Rule | undefined {
  if (operatorNamed(op)?.isElementwise) return elementwise;
  return op.startsWith('Reduce') ? reduction : RULES.get(op);
}

/** Whether a transpose on any operand can be sunk. For other operators, it must be on the first. */
export const isSymmetric = (op: string): boolean => op === 'Concat' || ruleFor(op) === elementwise;

/** A dense layer on a transposed and flattened map takes the map as it was, with its own rows in that order. */
export function sinkIntoDense({ op, inputs: [flat, weights] }: Node): Value | undefined {
  const map = flat?.node?.op === 'Reshape' ? flat.node.inputs[0] : undefined;
  if (op !== 'MatMul' || map?.node?.op !== 'Transpose' || !weights || !isConstant(weights)) return undefined;
  const [perm, planes] = [map.node.attributes.perm as number[], map.node.inputs[0] as Value];
  const [lengths, [rows, columns]] = [map.shape.slice(1), weights.shape as [number, number]];
  const isWhole = lengths.every(isKnown) && lengths.reduce((size, length) => size * length, 1) === rows;
  if (perm[0] !== 0 || flat?.shape.length !== 2 || weights.shape.length !== 2 || !isWhole) return undefined;
  const order = [...inverse(perm).slice(1), perm.length].map((axis) => axis - 1);
  const reordered = reshape(transpose(reshape(weights, [...(lengths as number[]), columns]), order), [rows, columns]);
  return emit(op, [reshape(planes, [0, rows]), reordered]);
}
