import type { Dim } from '@inferloom/graph/ops/dims';
import type { Evaluated } from '@inferloom/graph/ops/operator';

export type Size = readonly [height: number, width: number];
export type Pads = readonly [top: number, left: number, bottom: number, right: number];

export const NO_PADS: Pads = [0, 0, 0, 0];

export interface Window {
  size: Size;
  stride: Size;
  dilation: Size;
  pads: Pads;
  roundsUp?: boolean;
}

/** A tensor of any rank and type, with its axes in the graph's order. A run gives its shape. */
export interface TensorBuffer {
  layout: 'row-major';
  constant?: Evaluated;
}

/** How a map's size follows from those of its operands. */
export type SizeRule =
  /** A negative pad crops. */
  | { kind: 'repeat'; factor: Size; pads: Pads }
  /** With no `window`, it covers the whole map. */
  | { kind: 'slide'; window?: Window }
  /** With neither field, it takes the size of its second operand. */
  | { kind: 'resize'; size?: Size; scales?: Size }
  /** A row for each pixel of the first operand, and a column for each of the second. */
  | { kind: 'scores' }
  /** A row for each token, of which the pixels of each operand hold so many. */
  | { kind: 'sequence'; counts: number[] }
  /** The size of the first operand. Attention's keys, values and mask must fit it and one another. */
  | { kind: 'attend' };

/**
 * A batch of feature maps. Other tensors are maps too: a sequence of tokens is one pixel wide, and a row of a table is one
 * pixel. A map is a root, which is a tensor as it lies, or follows from other maps.
 */
export interface FeatureMap {
  /** Layers write channels-last. Only a root may be channels-first. */
  layout: 'nhwc' | 'nchw';
  /** [N,C,H,W], with a name for each free length. */
  shape: Dim[];
  channels: number;
  /** For a typical input. They only guide the choice of kernels, unless the size is fixed. */
  batch: number;
  size: Size;
  isFixed: boolean;
  /** For a root: its tensor, of rank 2 to 4. It lacks the width, and then the height, of a map of lower rank. */
  tensor?: TensorBuffer;
  /** For every other map: the operands of its operator before fusion, which are checked when sizes are known. */
  origin?: Origin;
}

export interface Origin {
  maps: FeatureMap[];
  rule: SizeRule;
  /** Where an operand's length of 1 is repeated to suit the others. */
  broadcasts?: 'batch' | 'all';
}

export type Buffer = TensorBuffer | FeatureMap;

/** The roots whose shapes settle those of these maps. */
export function rootsOf(...maps: FeatureMap[]): FeatureMap[] {
  const found = new Set(maps);
  for (const { origin } of found) for (const map of origin?.maps ?? []) found.add(map);
  return [...found].filter(({ tensor }) => tensor);
}

export const isOnePixel = ({ size, isFixed }: FeatureMap): boolean => isFixed && size[0] === 1 && size[1] === 1;
export const isPadded = (pads: Pads): boolean => pads.some((pad) => pad > 0);
export const perAxis = (make: (axis: 0 | 1) => number): Size => [make(0), make(1)];

/** The length that a window covers along an axis, with its gaps. */
export const extent = ({ size, dilation }: Pick<Window, 'size' | 'dilation'>, axis: 0 | 1): number =>
  (size[axis] - 1) * dilation[axis] + 1;
