import type { ElementType, TensorSpec } from '@inferloom/core';

/** A length, any length (`null`), or a range with both ends in it. */
export type Dimension = number | null | [least: number, most: number];

/** What is known of a tensor before a run. */
export interface Spec {
  type?: ElementType;
  shape?: Dimension[];
  /** A letter for each dimension, as in `NHWC`. `?` is one without a name, and `...` any number of those. */
  layout?: string;
  /** How many channels an image needs here, where the shape does not say. */
  channels?: number;
}

export function rangeOf(dimension: Dimension): [least: number, most: number] {
  if (dimension === null) return [0, Infinity];
  return typeof dimension === 'number' ? [dimension, dimension] : dimension;
}

/** The length, if it is fixed. */
export function fixed(dimension: Dimension | undefined): number | null {
  return typeof dimension === 'number' ? dimension : null;
}

function overlap(a: Dimension, b: Dimension): Dimension | undefined {
  if (a === null || b === null) return a ?? b;
  const [[aLeast, aMost], [bLeast, bMost]] = [rangeOf(a), rangeOf(b)];
  const [least, most] = [Math.max(aLeast, bLeast), Math.min(aMost, bMost)];
  if (least > most) return undefined;
  return least === most ? least : [least, most];
}

const namedAxes = (layout = ''): number => layout.replace(/[?.]/g, '').length;

/** The tensors that fit both; `undefined` when there are none. */
export function intersect(a: Spec, b: Spec): Spec | undefined {
  if (a.type && b.type && a.type !== b.type) return undefined;
  const [first, second] = [a.shape ?? b.shape, b.shape ?? a.shape];
  if (first?.length !== second?.length) return undefined;
  const shape = first?.map((dimension, axis) => overlap(dimension, second?.[axis] ?? null));
  if (shape?.includes(undefined)) return undefined;
  return {
    type: a.type ?? b.type,
    shape: shape as Dimension[] | undefined,
    layout: namedAxes(b.layout) > namedAxes(a.layout) ? b.layout : a.layout,
    channels: a.channels ?? b.channels,
  };
}

/** Several such tensors, along a new first dimension. */
export function stacked(spec: Spec, count: Dimension): Spec {
  const { shape, layout = '...' } = spec;
  return { ...spec, shape: shape && [count, ...shape], layout: `N${layout.replace('N', '?')}` };
}

/** `float32 [-1,3,1:10]`, with dimensions as an OVMS config writes them. */
export function describeSpec({ type, shape }: Spec): string {
  const lengths = shape?.map((dimension) => (Array.isArray(dimension) ? dimension.join(':') : (dimension ?? -1)));
  return [type, lengths && `[${lengths.join(',')}]`].filter(Boolean).join(' ') || 'any tensor';
}

export function toTensorSpec({ type = 'float32', shape }: Spec): TensorSpec {
  return { type, shape: shape?.map(fixed) };
}
