// Resize, and Upsample, which is its older name. It works along one axis after another.
import { invalid } from '../errors';
import { allocateNumbers, isFloat } from '../tensor/cast';
import { cubic, interpolate, linear, type Tap } from '../tensor/interpolate';
import { clamp, map } from '../tensor/map';
import { concatenate, contiguous, gather } from '../tensor/move';
import { broadcast, type View } from '../tensor/view';
import { axisIn, count, type Dim, isKnown, product, show, unknown } from './dims';
import { dimsIn } from './operands';
import type { Call, Inputs, Operand, Operator, Operators } from './operator';

type Attributes = Record<'mode' | 'coordinate_transformation_mode' | 'nearest_mode', string> &
  Record<'cubic_coeff_a' | 'exclude_outside' | 'extrapolation_value' | 'antialias', number> &
  Record<'axes' | 'scales', number[]> & { keep_aspect_ratio_policy: string };

/** One axis, `from` long before and `to` long after. `start` and `end` are the fractions of it that a crop keeps. */
type Stretch<Length = number> = Record<'from' | 'to' | 'scale' | 'start' | 'end', Length> & { axis: number };

/** ONNX Runtime computes in float32, which decides lengths, and which element is the nearest. */
const float = Math.fround;

const halfPixel = (x: number, { scale }: Stretch): number => float((x + 0.5) / scale) - 0.5;

/** Where a position of the output lies in the input. */
const GRIDS: Record<string, (x: number, stretch: Stretch) => number> = {
  half_pixel: halfPixel,
  half_pixel_symmetric: (x, stretch) => halfPixel(x, stretch) + (stretch.from - stretch.to / stretch.scale) / 2,
  pytorch_half_pixel: (x, stretch) => (stretch.to > 1 ? halfPixel(x, stretch) : 0),
  align_corners: (x, { from, to }) => (to > 1 ? (x * (from - 1)) / (to - 1) : 0),
  asymmetric: (x, { scale }) => x / scale,
  tf_half_pixel_for_nn: (x, { scale }) => (x + 0.5) / scale,
  tf_crop_and_resize: (x, { from, to, start, end }) =>
    (from - 1) * (start + (end - start) * (to > 1 ? x / (to - 1) : 0.5)),
};

/** Where each position of the output lies in the input. */
export function positionsAlong(grid: string, stretch: Pick<Stretch, 'from' | 'to' | 'scale'>): number[] {
  return count(stretch.to).map((x) => float(GRIDS[grid]?.(x, stretch as Stretch) as number));
}

export const ROUNDINGS: Record<string, (x: number) => number> = {
  floor: Math.floor,
  ceil: Math.ceil,
  round_prefer_floor: (x) => Math.ceil(x - 0.5),
  round_prefer_ceil: Math.round,
};

function scaled(length: Dim, scale: Dim): Dim {
  if (Number.isInteger(scale)) return product([length, scale]);
  return isKnown(length) && isKnown(scale) ? Math.floor(float(length * float(scale))) : unknown();
}

function stretchesOf([{ shape }, ...inputs]: Inputs<Operand>, { attributes, opset }: Call<Attributes>): Stretch<Dim>[] {
  const { keep_aspect_ratio_policy: policy = 'stretch', coordinate_transformation_mode: grid } = attributes;
  const axes = attributes.axes?.map((axis) => axisIn(shape.length, axis)) ?? count(shape.length);
  const sizes = inputs[2] ? dimsIn(inputs[2], axes.length) : [];
  const targets = sizes.length > 0 ? sizes : (attributes.scales ?? dimsIn(inputs[opset < 11 ? 0 : 1], axes.length));
  if (targets.length !== axes.length || targets.some((target) => isKnown(target) && !(target >= 0)))
    invalid(`${show(shape)} cannot be resized by ${show(targets)}`);
  const crop = grid === 'tf_crop_and_resize' && inputs[0] ? dimsIn(inputs[0], 2 * axes.length) : [];
  // A ratio with a free length in it is NaN.
  const ratios = axes.map((axis, at) => float((targets[at] as number) / (shape[axis] as number)));
  const common = (policy === 'not_larger' ? Math.min : Math.max)(...ratios);
  return axes.map((axis, at) => {
    const [from, target] = [shape[axis] as Dim, targets[at] as Dim];
    const rest = { axis, from, start: crop[at] ?? 0, end: crop[at + axes.length] ?? 1 };
    if (sizes.length === 0) return { ...rest, to: scaled(from, target), scale: target };
    if (policy === 'stretch') return { ...rest, to: target, scale: ratios[at] as number };
    return {
      ...rest,
      to: Number.isNaN(common) ? unknown() : Math.round(float(common * (from as number))),
      scale: common,
    };
  });
}

/** The elements around a position, with weights that add up to 1. Antialiasing widens the kernel when it shrinks. */
function tapsAt(position: number, { from, scale }: Stretch, attributes: Partial<Attributes>): Tap[] {
  const [kernel, radius] = attributes.mode === 'cubic' ? [cubic, 2] : [linear, 1];
  const width = attributes.antialias ? Math.max(1, 1 / scale) : 1;
  const taps = count(Math.ceil(2 * radius * width), Math.floor(position - radius * width) + 1)
    .filter((index) => !attributes.exclude_outside || (index >= 0 && index < from))
    .map((index): Tap => [clamp(index, 0, from - 1), kernel((index - position) / width, attributes.cubic_coeff_a)])
    .filter(([, weight]) => weight !== 0);
  const total = taps.reduce((sum, [, weight]) => sum + weight, 0);
  return taps.map(([index, weight]) => [index, weight / total]);
}

function resizeAxis(view: View, stretch: Stretch, { attributes, opset }: Call<Attributes>): View {
  const { axis, from, to, scale, start, end } = stretch;
  if (from === to && scale === 1 && start === 0 && end === 1) return view;
  const {
    coordinate_transformation_mode: grid = opset < 11 ? 'asymmetric' : 'half_pixel',
    nearest_mode: rounding = opset >= 11 ? 'round_prefer_floor' : scale < 1 ? 'ceil' : 'floor',
    mode = 'nearest',
  } = attributes;
  const positions = positionsAlong(grid, stretch);
  const nearest = (position: number): number => clamp(ROUNDINGS[rounding]?.(position) as number, 0, from - 1);
  const result =
    mode === 'nearest'
      ? gather(view, axis, positions.map(nearest))
      : interpolate(
          view,
          axis,
          positions.map((position) => tapsAt(position, stretch, attributes)),
        );
  if (grid !== 'tf_crop_and_resize') return result;
  const outside = { shape: [], data: Float64Array.of(attributes.extrapolation_value ?? 0) };
  const padded = concatenate([result, broadcast(outside, result.shape.with(axis, 1))], axis);
  return gather(
    padded,
    axis,
    positions.map((position, at) => (position < 0 || position > from - 1 ? to : at)),
  );
}

const resize: Operator<Attributes> = {
  isCostly: true,
  supports: ({ attributes: { mode = 'nearest', coordinate_transformation_mode: grid, nearest_mode: rounding } }) =>
    /^(nearest|(bi)?linear|cubic)$/.test(mode) &&
    Object.hasOwn(GRIDS, grid ?? 'half_pixel') &&
    Object.hasOwn(ROUNDINGS, rounding ?? 'floor'),
  infer: (inputs, call) => ({
    shape: stretchesOf(inputs, call).reduce((shape, { axis, to }) => shape.with(axis, to), inputs[0].shape),
  }),
  evaluate(inputs, call, { type, shape }) {
    if (shape.includes(0)) return { shape, data: allocateNumbers(type, 0) };
    const [x, stretches] = [inputs[0], stretchesOf(inputs, call) as Stretch[]];
    if (x.shape.includes(0)) invalid(`${show(x.shape)} has no element to resize`);
    const run = (source: View): View => stretches.reduce((view, stretch) => resizeAxis(view, stretch, call), source);
    if (isFloat(type) || (call.attributes.mode ?? 'nearest') === 'nearest') return run(x);
    // As in ONNX Runtime, integers are truncated.
    const [least, most] = type === 'uint8' ? [0, 255] : type === 'int8' ? [-128, 127] : [-Infinity, Infinity];
    const real = run({ shape: x.shape, data: Float64Array.from(contiguous(x)) });
    return map((value) => clamp(float(value), least, most), [real], { type, shape });
  },
};

export const RESIZE: Operators = { Resize: resize, Upsample: resize };
