import type { Constant } from '@inferloom/graph/graph';
import { product } from '@inferloom/graph/ops/dims';
import type { Call, Evaluated, Operand, Operators } from '@inferloom/graph/ops/operator';
import { refuse } from '../../errors';
import type { FeatureMap, TensorBuffer } from '../../program/buffers';
import type { Kernel } from '../../program/kernels';

/** Known at load. */
export interface ConstantValue {
  kind: 'constant';
  /** Its `data` may be made on demand, and may lie in the model's file. */
  array: Evaluated;
  /** The graph's own constant, which can be read a part at a time. */
  stored?: Constant;
  /** What it is dequantised from, if it is. */
  quantised?: { integers: ConstantValue; scale: Evaluated; zero?: Evaluated; axis: number; sumsFitShorts?: boolean };
}

/** Written by a layer: [N,C,H,W], or if it is flat [N, C×H×W]. */
export interface MapValue {
  kind: 'map';
  map: FeatureMap;
  isFlat?: boolean;
  /** Only its shape is read, so it need not be computed. */
  isShapeOnly?: boolean;
}

/** Its type and shape, and the elements of a computed shape. Absent if only a run can tell its rank. */
export interface Inferred {
  /** What holds for every run. */
  always?: Operand;
  /** What holds for a typical input. */
  typical?: Operand;
}

export interface InputValue extends Inferred {
  kind: 'input';
}

/** Computed by a reference operator. */
export interface ReferenceValue extends Inferred {
  kind: 'reference';
  op: string;
  call: Call;
  inputs: (Value | undefined)[];
  /** How many of its first inputs it only rearranges. */
  moves: number;
  /** For a quantised map: what it stands for, with that scale and zero point. */
  real?: { value: MapValue; grid: string };
}

export type Value = ConstantValue | MapValue | InputValue | ReferenceValue;

/** The program so far. */
export interface Builder {
  kernels: Kernel[];
  operators: Operators;
  /** The values that have a tensor, and those that have been imported. */
  tensors: Map<Value, TensorBuffer>;
  imports: Map<Value, MapValue>;
}

/** One output of one node, as its lowering sees it. */
export interface Node extends Call {
  op: string;
  inputs: (Value | undefined)[];
  builder: Builder;
  /** Lowers a node of another kind in this one's place. */
  lower(op: string, inputs: (Value | undefined)[], attributes?: Call['attributes']): Value;
}

/** Gives `undefined` to leave the node to its reference operator. */
export type Lowering = (node: Node) => Value | undefined;

export function operandOf(value: Value | undefined, when: keyof Inferred = 'always'): Operand | undefined {
  if (value?.kind !== 'map') return value?.kind === 'constant' ? value.array : value?.[when];
  const { shape: dims, batch, channels, size } = value.map;
  const shape = when === 'always' ? dims : [batch, channels, ...size];
  return { type: 'float32', shape: value.isFlat ? [product(shape.slice(0, 1)), product(shape.slice(1))] : shape };
}

export function constantAt({ op, inputs }: Node, index: number): Evaluated {
  const value = inputs[index];
  return value?.kind === 'constant' ? value.array : refuse(`${op} with an operand that is computed`);
}

export const optionalAt = (node: Node, index: number): Evaluated | undefined =>
  node.inputs[index] && constantAt(node, index);

export function floatsAt(node: Node, index: number, length: number): Float32Array {
  const { data } = constantAt(node, index);
  return data.length === length ? new Float32Array(data) : refuse('a weight of the wrong size');
}
