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

/** How a layer's output size follows from its input's. With no `window`, a slide covers the whole map. */
export type SizeRule = { kind: 'repeat'; factor: Size; pads: Pads } | { kind: 'slide'; window?: Window };

/**
 * A batch of feature maps. All that are computed from one imported tensor form a segment: they share its batch, and
 * their sizes follow from its size.
 */
export interface FeatureMap {
  /** Layers write channels-last. Only an import reads channels-first. */
  layout: 'nhwc' | 'nchw';
  /** As the graph sees it: [N,C,H,W], with a name for each free length. */
  shape: Dim[];
  channels: number;
  /** For a typical input. They only guide the choice of kernels, unless the size is fixed. */
  batch: number;
  size: Size;
  isFixed: boolean;
  /** For the root of a segment: the tensor that it is a view of. */
  tensor?: TensorBuffer;
  /** For every other map: the operands of its operator before fusion, which are checked when sizes are known. */
  origin?: { maps: FeatureMap[]; isBroadcast?: boolean; rule: SizeRule };
}

export type Buffer = TensorBuffer | FeatureMap;

export const rootOf = (map: FeatureMap): FeatureMap => (map.origin ? rootOf(map.origin.maps[0] as FeatureMap) : map);
export const sourceOf = (map: FeatureMap): TensorBuffer => rootOf(map).tensor as TensorBuffer;

export const isOnePixel = ({ size, isFixed }: FeatureMap): boolean => isFixed && size[0] === 1 && size[1] === 1;
export const isPadded = (pads: Pads): boolean => pads.some((pad) => pad > 0);
export const perAxis = (make: (axis: 0 | 1) => number): Size => [make(0), make(1)];

/** The length that a window covers along an axis, with its gaps. */
export const extent = ({ size, dilation }: Pick<Window, 'size' | 'dilation'>, axis: 0 | 1): number =>
  (size[axis] - 1) * dilation[axis] + 1;
