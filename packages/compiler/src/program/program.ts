import type { Dot } from '../wasm/emit/target';

export type Size = readonly [height: number, width: number];
export type Pads = readonly [top: number, left: number, bottom: number, right: number];

/** Channels that a kernel writes at a time: two vectors. */
export const BLOCK = 8;
export const NO_PADS: Pads = [0, 0, 0, 0];

export const roundUp = (value: number, step: number): number => Math.ceil(value / step) * step;
export const filled = (length: number, value: number): Float32Array => new Float32Array(length).fill(value);

/**
 * A batch of feature maps, kept channels-last. Each pixel is padded to whole blocks of channels, and
 * each map has a border of zeros, so that a convolution has no edge case.
 */
export interface FeatureMap {
  channels: number;
  /** Elements a pixel. The spare ones may hold anything, so they must reach no channel, even through a zero weight. */
  lanes: number;
  border: number;
  /** Unless it is fixed, its size for a typical picture, which only guides the choice of kernels. */
  size: Size;
  isFixed: boolean;
  /** How its size follows from the one that its operator's operands share. See sizes.ts. */
  origin?: { maps: FeatureMap[]; isBroadcast?: boolean; resize(size: Size): Size };
  /** Set when it is kept as whole numbers, which stand for (element − zero) × scale. */
  integers?: { type: Dot['activations']; scale: number; zero: number };
}

/** Rounds to a whole number of steps of `scale`, from `least` to `most`. As a uint8, no steps is `zero`. */
export interface Rounding {
  kind: 'round';
  scale: number;
  zero: number;
  least: number;
  most: number;
}

/** Work on single elements, which a layer does to its results while they are in registers. */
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

export interface Window {
  size: Size;
  stride: Size;
  dilation: Size;
  pads: Pads;
  roundsUp?: boolean;
}

interface LayerBase {
  input: FeatureMap;
  output: FeatureMap;
  /** A second operand, of the output's size unless the layer broadcasts. */
  other?: FeatureMap;
  epilogue: Operation[];
}

/** Turns the caller's planes or pixels into a feature map. */
export interface ImportLayer extends LayerBase {
  kind: 'import';
  /** The caller's tensor is [N,H,W,C]. */
  isChannelsLast: boolean;
}

/** Weights, still in the model's file. */
export interface Filters {
  /** Writes one output channel's, as [in, height, width]. */
  read(channel: number, into: Float32Array): void;
  /** Their largest magnitude, if they are whole numbers that fit an int8. */
  largest?: number;
  /** Of each eight channels, 0, 1, 4 and 5 cannot overflow 16 bits when they weigh bytes, and nor can the others. */
  sumsFitShorts?: boolean;
}

/** (filters ∗ input) × scale + bias. */
export interface ConvLayer extends LayerBase {
  kind: 'conv' | 'depthwise';
  window: Window;
  groups: number;
  filters: Filters;
  scale: Float32Array;
  bias: Float32Array;
  /** The side of a tile, if it goes by Winograd's method. */
  winograd?: 2 | 4;
}

/** With no window, over the whole map. */
export interface PoolLayer extends LayerBase {
  kind: 'pool';
  reduce: 'max' | 'mean';
  window?: Window;
  countsPadding?: boolean;
}

/**
 * Takes `count` channels from `from` on, then all those of each map in `rest`, then zeros. It repeats
 * each pixel `factor` times, and adds zeros around the map.
 */
export interface CopyLayer extends LayerBase {
  kind: 'copy';
  from: number;
  count: number;
  rest: FeatureMap[];
  factor: Size;
  pads: Pads;
  /** Its input or `other` may have a length of 1, which is repeated to the output's. It then does nothing else. */
  isBroadcast?: boolean;
}

export type Layer = ImportLayer | ConvLayer | PoolLayer | CopyLayer;

export const isOnePixel = ({ size, isFixed }: FeatureMap): boolean => isFixed && size[0] === 1 && size[1] === 1;
export const broadcasts = (layer: Layer): boolean => layer.kind === 'copy' && layer.isBroadcast === true;
export const isPadded = (pads: Pads): boolean => pads.some((pad) => pad > 0);
export const elementBytes = ({ integers }: FeatureMap): number => (!integers ? 4 : integers.type === 'int16' ? 2 : 1);
export const pixelBytes = (map: FeatureMap): number => map.lanes * elementBytes(map);

/** How far a window reaches along an axis. */
export const extent = ({ size, dilation }: Pick<Window, 'size' | 'dilation'>, axis: 0 | 1): number =>
  (size[axis] - 1) * dilation[axis] + 1;

export const perAxis = (make: (axis: 0 | 1) => number): Size => [make(0), make(1)];

export function readsOf(layer: Layer): FeatureMap[] {
  return [layer.input, ...(layer.other ? [layer.other] : []), ...(layer.kind === 'copy' ? layer.rest : [])];
}

/** The layers that these maps depend on. */
export function neededFor(maps: FeatureMap[], layers: Layer[]): Layer[] {
  const needed = new Set(maps);
  for (const layer of layers.toReversed()) {
    if (needed.has(layer.output)) for (const map of readsOf(layer)) needed.add(map);
  }
  return layers.filter(({ output }) => needed.has(output));
}

/** How often each map is read: by layers, and once more if it is a result. */
export function countReads(layers: Layer[], results: FeatureMap[]): Map<FeatureMap, number> {
  const counts = new Map<FeatureMap, number>();
  for (const map of [...layers.flatMap(readsOf), ...results]) counts.set(map, (counts.get(map) ?? 0) + 1);
  return counts;
}
