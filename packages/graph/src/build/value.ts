import type { ElementType } from '@inferloom/core';
import { type GraphBuilder, OPSET } from '../builder';
import { invalid, unsupported } from '../errors';
import type { Attributes } from '../graph';
import { attributesOf } from '../nodes';
import { count, type Dim, isKnown, product, show, unknown } from '../ops/dims';
import { fold } from '../ops/fold';
import { type Call, type Inputs, infer, type Operand, sameAsInput, type TensorType } from '../ops/operator';
import { operatorNamed } from '../ops/table';
import { toNumbers } from '../tensor/convert';
import type { NumberArray } from '../tensor/view';
import { sourcesFirst } from './order';

/** A handle on a tensor of the graph that is being built: an input, a constant, or the output of a node. */
export interface Value extends Operand {
  node?: Node;
}

/** A node of the graph, with values in place of their names. */
export interface Node {
  op: string;
  /** With a gap for an optional input that is left out. */
  inputs: (Value | undefined)[];
  attributes: Attributes;
  outputs: Value[];
  /** A Loop's subgraph. The node's last `captures` inputs are not its own: the body reads them from outside. */
  body?: { captures: number; write(graph: GraphBuilder, captured: string[]): void };
}

export type Constant = Value & { shape: number[]; data: NumberArray };

const MAX_ELEMENTS = 2 ** 31;
const MAX_RANK = 16;

export function checkShape(shape: Dim[]): Dim[] {
  if (shape.length > MAX_RANK) unsupported(`a tensor of ${shape.length} dimensions`);
  const known = shape.filter(isKnown);
  if (!known.every((length) => Number.isInteger(length) && length >= 0)) invalid(`${show(shape)} is not a shape`);
  if ((product(known.filter(Boolean)) as number) >= MAX_ELEMENTS) unsupported(`a tensor as large as ${show(shape)}`);
  return shape;
}

/** An input of the model. `null` is a free length, and on the first axis it is `batch`, if that is given. */
export function placeholder(type: ElementType, shape: (number | null)[], batch?: Dim): Value {
  return { type, shape: checkShape(shape.map((length, axis) => length ?? ((axis === 0 && batch) || unknown()))) };
}

export function constant(type: ElementType, shape: Dim[], elements: ArrayLike<number>): Value {
  return { type, shape: checkShape(shape), data: toNumbers(type, elements) };
}

export const scalar = (type: ElementType, number: number): Value => constant(type, [], [number]);
export const list = (type: ElementType, numbers: number[]): Value => constant(type, [numbers.length], numbers);
export const integers = (numbers: number[]): Value => list('int64', numbers);

export const isConstant = (value: Value): value is Constant => value.data !== undefined && !value.node;

const callOf = (attributes: Attributes, index = 0, count = 1): Call => ({
  attributes: attributesOf({ attributes }),
  opset: OPSET,
  index,
  count,
});

/** An operator that is not in the table gives a result like its first input. */
const inferCall = (op: string, inputs: Node['inputs'], call: Call): TensorType =>
  infer(operatorNamed(op) ?? sameAsInput, inputs as Inputs<Value>, call);

/** Checks the inputs of a node, and gives the shape that its result would have. */
export const inferShape = (op: string, inputs: Node['inputs'], attributes: Attributes = {}): Dim[] =>
  inferCall(op, inputs, callOf(attributes)).shape;

/** Adds a node, unless its result folds to a constant. `known` is what the caller knows better than the table. */
export function emit(
  op: string,
  inputs: Node['inputs'],
  attributes: Attributes = {},
  known?: Partial<TensorType>,
): Value {
  const call = callOf(attributes);
  const { type, shape } = { ...inferCall(op, inputs, call), ...known };
  const data = fold(op, inputs as Inputs<Value>, call, { type, shape: checkShape(shape) });
  if (data && (!Array.isArray(data) || data.every(isKnown))) return constant(type, shape, data as ArrayLike<number>);
  return addNode({ op, inputs, attributes }, [{ type, shape, data }])[0] as Value;
}

/** Adds a node with several outputs. */
export function emitSeveral(op: string, inputs: Node['inputs'], attributes: Attributes, outputs: number): Value[] {
  const types = count(outputs).map((index) => inferCall(op, inputs, callOf(attributes, index, outputs)));
  return addNode({ op, inputs, attributes }, types);
}

/** Adds a node as it is, with outputs like these. */
export function addNode(fields: Omit<Node, 'outputs'>, outputs: Operand[]): Value[] {
  const node: Node = { ...fields, outputs: [] };
  node.outputs = outputs.map(({ type, shape, data }) => ({ type, shape: checkShape(shape), data, node }));
  return node.outputs;
}

/** The nodes that these values need, each after those that it reads. */
export function nodesFor(values: Value[]): Node[] {
  const producers = (all: Node['inputs']): Node[] => all.flatMap((value) => value?.node ?? []);
  return [...sourcesFirst(producers(values).reverse(), ({ inputs }) => producers(inputs))];
}
