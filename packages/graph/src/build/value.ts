import type { ElementType } from '@inferloom/core';
import type { GraphBuilder } from '../builder';
import type { Attribute } from '../graph';
import { type Dim, isKnown, product, show, unknown } from './dims';
import { invalid, unsupported } from './problems';

/**
 * A tensor of the ONNX graph that is being made: an input, a constant, or the output of a node.
 * The functions in this folder work out each one's shape and, where they can, its elements.
 */
export interface Value {
  type: ElementType;
  shape: Dim[];
  /** All of a constant's. A computed shape has them too, with some of them free. */
  elements?: ArrayLike<Dim>;
  node?: Node;
}

export type Attributes = Record<string, Attribute | Float64Array | Uint8Array | Body>;

/** A graph inside a node. The node's last `captures` inputs are not its own: the body reads them from outside. */
export interface Body {
  captures: number;
  write(graph: GraphBuilder, captured: string[]): void;
}

export interface Node {
  op: string;
  /** With a gap for an optional input that is left out. */
  inputs: (Value | undefined)[];
  attributes: Attributes;
  outputs: Value[];
}

export type Outline = Omit<Value, 'node'>;
export type Constant = Value & { shape: number[]; elements: ArrayLike<number> };

/** A tensor of up to this many elements may be a shape, and is followed element by element. */
export const SHAPE_SIZED = 32;
/** Folding may make a constant of this many elements, or one as large as an operand. */
const FOLDABLE = 2 ** 22;
const MOST_ELEMENTS = 2 ** 31;
const MOST_DIMENSIONS = 16;

export function checkShape(shape: Dim[]): Dim[] {
  if (shape.length > MOST_DIMENSIONS) unsupported(`a tensor of ${shape.length} dimensions`);
  const known = shape.filter(isKnown);
  if (!known.every((length) => Number.isInteger(length) && length >= 0)) invalid(`${show(shape)} is not a shape`);
  if ((product(known.filter(Boolean)) as number) >= MOST_ELEMENTS) unsupported(`a tensor as large as ${show(shape)}`);
  return shape;
}

export function constant(type: ElementType, shape: Dim[], elements: ArrayLike<Dim>): Value {
  return { type, shape: checkShape(shape), elements };
}

export const scalar = (type: ElementType, number: number): Value => constant(type, [], [number]);
export const list = (type: ElementType, numbers: number[]): Value => constant(type, [numbers.length], numbers);
export const integers = (numbers: number[]): Value => list('int64', numbers);

export const isConstant = (value: Value): value is Constant => value.elements !== undefined && !value.node;
export const isFloat = (type: ElementType): boolean => type.startsWith('float');

/** Adds a node, unless its result is known already. With no `outline`, the result is like the first input. */
export function emit(
  op: string,
  inputs: Node['inputs'],
  attributes: Attributes = {},
  outline: Partial<Outline> = {},
): Value {
  const [first] = inputs as [Value];
  const { type = first.type, shape = first.shape, elements } = outline;
  if (elements && (!Array.isArray(elements) || elements.every(isKnown))) return constant(type, shape, elements);
  return emitSeveral(op, inputs, attributes, [{ type, shape, elements }])[0] as Value;
}

export function emitSeveral(op: string, inputs: Node['inputs'], attributes: Attributes, outlines: Outline[]): Value[] {
  const node: Node = { op, inputs, attributes, outputs: [] };
  node.outputs = outlines.map((outline) => ({ ...outline, shape: checkShape(outline.shape), node }));
  return node.outputs;
}

/** The elements of something that is used as a shape, as far as they are known. */
export function dimsIn({ shape, elements }: Value): Dim[] {
  const size = product(shape);
  if (!isKnown(size)) return unsupported('a shape whose rank only a run settles');
  if (size > SHAPE_SIZED) return invalid(`${show(shape)} is too long for a shape or a list of axes`);
  return elements ? Array.from(elements) : Array.from({ length: size }, unknown);
}

/** Room for a folded result, or `undefined` if it cannot be folded or is not worth it. */
export function roomFor(type: ElementType, shape: Dim[], operands: Value[]): Dim[] | undefined {
  const size = product(checkShape(shape));
  if (!isKnown(size) || !operands.every(({ elements }) => elements)) return undefined;
  if (size <= SHAPE_SIZED) return new Array<Dim>(size).fill(0);
  const isModest = size <= FOLDABLE || operands.some(({ elements }) => size <= (elements?.length ?? 0));
  if (!isModest || !operands.every(isConstant)) return undefined;
  return (type === 'float32' ? new Float32Array(size) : new Float64Array(size)) as unknown as Dim[];
}

/** The nodes that these values need, each after those that it reads. */
export function nodesFor(values: Value[]): Node[] {
  const done = new Set<Node>();
  // With a stack of its own, since a network may be deeper than the call stack.
  const pending = values.flatMap(({ node }) => node ?? []);
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (done.has(node)) continue;
    const missing = node.inputs.flatMap((input) => (input?.node && !done.has(input.node) ? input.node : []));
    if (missing.length === 0) done.add(node);
    else for (const each of [node, ...missing.reverse()]) pending.push(each);
  }
  return [...done];
}
