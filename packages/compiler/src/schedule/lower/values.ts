import type { Constant } from '@inferloom/graph/graph';
import type { Dim } from '@inferloom/graph/ops/dims';
import type { Call, Evaluated, Operand, Operators } from '@inferloom/graph/ops/operator';
import { refuse } from '../../errors';
import type { FeatureMap, TensorBuffer } from '../../program/buffers';
import type { Kernel, Layer } from '../../program/kernels';
import { type MapView, shapeOf } from '../../program/views';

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

/** A view of what a layer writes. */
export interface MapValue extends MapView {
  kind: 'map';
  map: FeatureMap;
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
  checks: TensorBuffer[];
  operators: Operators;
  /** The values that have a tensor. */
  tensors: Map<Value, TensorBuffer>;
  /** A number for each value, and the value that each expression of those numbers has. */
  equals: Map<unknown, Value | number>;
  /** The name that the model declares for each free length of an input. */
  declared: Map<Dim | undefined, unknown>;
  /** What has been made of a value, by the name of that form. See `once`. */
  forms: Map<Value, Record<string, unknown>>;
}

/** One output of one node, as its lowering sees it. */
export interface Node extends Call {
  op: string;
  inputs: (Value | undefined)[];
  builder: Builder;
  /** Lowers a node of another kind in this one's place, with the meaning that it has in opset 17. */
  lower(op: string, inputs: (Value | undefined)[], attributes?: Call['attributes']): Value;
  /** Lowers this node with other inputs. */
  again(inputs: (Value | undefined)[]): Value;
}

/** Gives `undefined` to leave the node to its reference operator. */
export type Lowering = (node: Node) => Value | undefined;
export type Lowerings = Record<string, Lowering>;

/** What the compiler can do with a graph. */
export interface Rules {
  lower: Lowering;
  operators: Operators;
  /** Improves the layers that `results` need, before they are fused. */
  refine?(layers: Layer[], results: FeatureMap[]): Layer[];
}

export const lowerBy = (table: Lowerings, node: Node): Value | undefined =>
  Object.hasOwn(table, node.op) ? table[node.op]?.(node) : undefined;

/** Makes a form of a value at most once, so that all its readers share the kernels. */
export function once<Form>({ forms }: Builder, value: Value, name: string, make: () => Form): Form {
  const own = forms.get(value) ?? {};
  forms.set(value, own);
  own[name] ??= make();
  return own[name] as Form;
}

export const typicalShape = ({ batch, channels, size }: FeatureMap): number[] => [batch, channels, ...size];

export function operandOf(value: Value | undefined, when: keyof Inferred = 'always'): Operand | undefined {
  if (value?.kind !== 'map') return value?.kind === 'constant' ? value.array : value?.[when];
  return { type: 'float32', shape: shapeOf(value, when === 'always' ? value.map.shape : typicalShape(value.map)) };
}

export const floats = (data: ArrayLike<number>, shape = [data.length]): ConstantValue => ({
  kind: 'constant',
  array: { type: 'float32', shape, data: Float32Array.from(data) },
});

export const scalar = (value: unknown): ConstantValue => floats([Number(value)], []);

export const integers = (list: number[]): ConstantValue => ({
  kind: 'constant',
  array: { type: 'int64', shape: [list.length], data: Float64Array.from(list) },
});

/** The only element of a constant. */
export const scalarIn = (value?: Value): number | undefined =>
  value?.kind === 'constant' && value.array.shape.every((length) => length === 1) ? value.array.data[0] : undefined;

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
