import { invalid } from '../errors';
import type { Attributes } from '../graph';
import { type Dim, isKnown, show } from '../ops/dims';
import { dimsIn } from '../ops/operands';
import { lengthsOf, shapeFrom } from './move';
import { emit, list, type Value } from './value';

export const GRIDS = [
  'half_pixel',
  'pytorch_half_pixel',
  'asymmetric',
  'tf_half_pixel_for_nn',
  'align_corners',
] as const;

/** In the terms of ONNX's Resize. */
export interface Sampling {
  mode: 'nearest' | 'linear' | 'cubic';
  grid: (typeof GRIDS)[number];
  rounding?: 'round_prefer_floor' | 'round_prefer_ceil' | 'floor' | 'ceil';
  cubic?: number;
  /** Taps beyond the edge are left out and the rest scaled up, where otherwise the edge is repeated. */
  excludesOutside?: boolean;
}

/** Repeats each pixel, in the form that the compiler takes. */
export const NEAREST_REPEAT: Sampling = { mode: 'nearest', grid: 'asymmetric', rounding: 'floor' };

export function onnxSampling({ mode, grid, rounding = 'floor', cubic = -0.75, excludesOutside }: Sampling): Attributes {
  return {
    mode,
    coordinate_transformation_mode: grid,
    nearest_mode: rounding,
    cubic_coeff_a: { float: cubic },
    ...(excludesOutside && { exclude_outside: 1 }),
  };
}

function checkTargets(x: Value, targets: Dim[]): void {
  const isValid = targets.every((each) => !isKnown(each) || (Number.isInteger(each) && each > 0));
  if (!isValid || targets.length !== x.shape.length - 2)
    invalid(`${show(x.shape)} cannot be resized by ${show(targets)}`);
}

/** Multiplies the lengths that follow the batch and channels by whole numbers. */
export function upsampleBy(x: Value, factors: number[], sampling: Sampling = NEAREST_REPEAT): Value {
  checkTargets(x, factors);
  if (factors.every((factor) => factor === 1)) return x;
  return emit('Resize', [x, undefined, list('float32', [1, 1, ...factors])], onnxSampling(sampling));
}

/** Sets the lengths that follow the batch and channels. `sizes` is a list, which may be computed. */
export function resize(x: Value, sizes: Value, sampling: Sampling): Value {
  const targets = dimsIn(sizes);
  checkTargets(x, targets);
  const factors = targets.map((target, axis) => {
    const length = x.shape[axis + 2];
    return isKnown(target) && isKnown(length) ? target / length : Number.NaN;
  });
  if (factors.every(Number.isInteger)) return upsampleBy(x, factors, sampling);
  const inputs = [x, undefined, undefined, shapeFrom(lengthsOf(x, 0, 1), sizes)];
  return emit('Resize', inputs, onnxSampling(sampling));
}
