import type { Constant, GraphNode } from '@inferloom/formats/onnx/graph';
import type { Compute } from '@inferloom/graph/host/array';
import { refuse } from '../../errors';
import type { FeatureMap, Layer } from '../../program/program';

/** Known at load. */
export interface ConstantValue {
  kind: 'constant';
  array: Constant;
  /** What it is dequantised from, if it is. */
  quantised?: { integers: Constant; scale: Constant; zero?: Constant; axis: number; sumsFitShorts?: boolean };
}

/** In the engine's memory: [N,C,H,W], or if it is flat [N, C×H×W]. */
export interface MapValue {
  kind: 'map';
  map: FeatureMap;
  isFlat?: boolean;
  /** Only its shape is read, so it need not be computed. */
  isShapeOnly?: boolean;
}

/** Computed by the host, after the layers have run. */
export interface HostValue {
  kind: 'host';
  /** The operator that took it, or what it comes from, out of the engine's memory. */
  since: string;
  inputs: (Value | undefined)[];
  compute: Compute;
  /** How many of its first inputs it only moves. */
  moves: number;
  /** For lengths taken from a shape: those that are known at load, with `BATCH` or NaN for the others. */
  sketch?: Constant;
  /** For a quantised map: what it stands for, with that scale and zero point. */
  real?: { value: MapValue; grid: string };
}

export type Value = ConstantValue | MapValue | HostValue;

/** Stands for a batch of any size in a shape. */
export const BATCH = Infinity;

/** One node, as its operator sees it. */
export interface Node extends Pick<GraphNode, 'op' | 'attributes'> {
  inputs: (Value | undefined)[];
  opset: number;
  /** Which of how many outputs is wanted. */
  index: number;
  count: number;
  /** 1, or `BATCH`. */
  batch: number;
  layers: Layer[];
  /** Lowers a node of another kind in this one's place. */
  lower(op: string, inputs: (Value | undefined)[], attributes?: GraphNode['attributes']): Value;
}

/** Gives `undefined` to leave the node to the host. */
export type Operator = (node: Node) => Value | undefined;

export function shapeOf({ map: { channels, size, isFixed }, isFlat }: MapValue, batch: number): number[] {
  const [height, width] = isFixed ? size : [Number.NaN, Number.NaN];
  return isFlat ? [batch, channels * height * width] : [batch, channels, height, width];
}

export function constantAt({ op, inputs }: Node, index: number): Constant {
  const value = inputs[index];
  return value?.kind === 'constant' ? value.array : refuse(`${op} with an operand that is computed`);
}

export const optionalAt = (node: Node, index: number): Constant | undefined =>
  node.inputs[index] && constantAt(node, index);

/** The first input, which must be a map. */
export function mapOf({ op, inputs: [value] }: Node): MapValue {
  if (value?.kind === 'map') return value;
  return refuse(value?.kind === 'host' ? `${op} after this ${value.since}` : `${op} of a constant`);
}

export function planarOf(node: Node): FeatureMap {
  const { map, isFlat } = mapOf(node);
  return isFlat ? refuse(`${node.op} of a flattened tensor`) : map;
}

export function floatsAt(node: Node, index: number, length: number): Float32Array {
  const { data } = constantAt(node, index);
  return data.length === length ? new Float32Array(data) : refuse('a weight of the wrong size');
}
