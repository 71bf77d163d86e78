// The kernels of a program. A layer is a kernel from feature maps to a feature map. A back end may add its own facts
// to each map, and so the types take the map's type.

import type { Call } from '@inferloom/graph/ops/operator';
import {
  type Buffer,
  type FeatureMap,
  type Pads,
  type Size,
  sourceOf,
  type TensorBuffer,
  type Window,
} from './buffers';
import type { Filters } from './filters';

/** Rounds to a whole number of steps of `scale`, from `least` to `most`. `zero` is the uint8 that stands for 0. */
export interface Rounding {
  kind: 'round';
  scale: number;
  zero: number;
  least: number;
  most: number;
}

/** Element-wise work, which a layer applies to its results before it stores them. */
export type Operation =
  | { kind: 'affine'; scale: Float32Array; shift: Float32Array }
  | { kind: 'clip'; least: number; most: number }
  | { kind: 'prelu'; slopes: Float32Array }
  | { kind: 'sigmoid' | 'tanh' }
  /** With the layer's `other`. */
  | { kind: 'add' | 'mul' }
  /** x × by(x), as in SiLU and hard swish. */
  | { kind: 'gate'; by: Operation[] }
  | Rounding;

interface LayerBase<Map> {
  input: Map;
  output: Map;
  /** A second operand, of the output's size unless the layer broadcasts. */
  other?: Map;
  epilogue: Operation[];
}

/** Starts a segment: copies a tensor, or the image that it stands for, to a channels-last map. */
export interface ImportLayer<Map = FeatureMap> extends LayerBase<Map> {
  kind: 'import';
}

/** (filters ∗ input) × scale + bias. */
export interface ConvLayer<Map = FeatureMap> extends LayerBase<Map> {
  kind: 'conv' | 'depthwise';
  window: Window;
  groups: number;
  filters: Filters;
  scale: Float32Array;
  bias: Float32Array;
}

/** With no window, over the whole map. */
export interface PoolLayer<Map = FeatureMap> extends LayerBase<Map> {
  kind: 'pool';
  reduce: 'max' | 'mean';
  window?: Window;
  countsPadding?: boolean;
}

/**
 * Takes `count` channels from `from` on, then all those of each map in `rest`, then zeros. It repeats
 * each pixel `factor` times, and adds zeros around the map.
 */
export interface CopyLayer<Map = FeatureMap> extends LayerBase<Map> {
  kind: 'copy';
  from: number;
  count: number;
  rest: Map[];
  factor: Size;
  pads: Pads;
  /** Its input or `other` may have a length of 1, which is repeated to the output's. It then does nothing else. */
  isBroadcast?: boolean;
}

export type Layer<Map = FeatureMap> = ImportLayer<Map> | ConvLayer<Map> | PoolLayer<Map> | CopyLayer<Map>;

/** Presents a map as a tensor: [N,C,H,W], or if it is flat [N, C×H×W]. */
export interface ExportKernel<Map = FeatureMap> {
  kind: 'export';
  input: Map;
  output: TensorBuffer;
  isFlat?: boolean;
  /** Only the tensor's shape is read, so the map need not be computed. */
  isShapeOnly?: boolean;
}

/** One output of a node that has no compiled kernel. */
export interface ReferenceKernel {
  kind: 'reference';
  op: string;
  call: Call;
  inputs: (TensorBuffer | undefined)[];
  output: TensorBuffer;
}

export type Kernel<Map = FeatureMap> = Layer<Map> | ExportKernel<Map> | ReferenceKernel;

export const isLayer = <Map>(kernel: Kernel<Map>): kernel is Layer<Map> => 'epilogue' in kernel;
export const broadcasts = (layer: Layer): boolean => layer.kind === 'copy' && layer.isBroadcast === true;
export const filled = (length: number, value: number): Float32Array => new Float32Array(length).fill(value);

export function readsOf<Map>(layer: Layer<Map>): Map[] {
  return [layer.input, ...(layer.other ? [layer.other] : []), ...(layer.kind === 'copy' ? layer.rest : [])];
}

/** The buffers that must be written before a kernel runs. */
export function operandsOf(kernel: Kernel): Buffer[] {
  if (kernel.kind === 'reference') return kernel.inputs.filter((input) => input !== undefined);
  if (kernel.kind === 'export') return [kernel.isShapeOnly ? sourceOf(kernel.input) : kernel.input];
  return kernel.kind === 'import' ? [sourceOf(kernel.input)] : readsOf(kernel);
}

/** The maps whose elements leave their segment. */
export const exportedBy = <Map>(kernels: Kernel<Map>[]): Map[] => [
  ...new Set(kernels.flatMap((kernel) => (kernel.kind === 'export' && !kernel.isShapeOnly ? [kernel.input] : []))),
];

/** How often each map is read: by layers, and once more if it is a result. */
export function countReads<Key>(layers: Layer<Key>[], results: Key[]): Map<Key, number> {
  const counts = new Map<Key, number>();
  for (const map of [...layers.flatMap(readsOf), ...results]) counts.set(map, (counts.get(map) ?? 0) + 1);
  return counts;
}
