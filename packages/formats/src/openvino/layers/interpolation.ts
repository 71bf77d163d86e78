import * as g from '@inferloom/graph/build';
import {
  axisIn,
  count,
  type Dim,
  dimsIn,
  invalid,
  isKnown,
  type Sampling,
  unknown,
  unsupported,
  type Value,
} from '@inferloom/graph/build';
import type { Operands, Translator, Translators } from './operands';

const ROUNDINGS = ['round_prefer_floor', 'round_prefer_ceil', 'floor', 'ceil', 'simple'] as const;

interface Request {
  axes: number[];
  sizes?: Value;
  scales?: number[];
  grid: Sampling['grid'];
  rounding: (typeof ROUNDINGS)[number];
}

/** Each of the three versions says it in its own way. */
function readRequest({ attributes, input, inputs, opset }: Operands): Request {
  if (opset < 4) {
    const grid = attributes.flag('align_corners', true) ? 'align_corners' : 'asymmetric';
    return { axes: attributes.integers('axes'), sizes: input(1), grid, rounding: 'simple' };
  }
  const [scales, axes] = opset < 11 ? [2, inputs[3]] : [1, inputs[2]];
  return {
    axes: axes ? g.numbersIn(axes, 'an axis') : count(input().shape.length),
    ...(attributes.choice('shape_calculation_mode', ['sizes', 'scales']) === 'sizes'
      ? { sizes: input(1) }
      : { scales: g.numbersIn(input(scales), 'a scale') }),
    grid: attributes.choice('coordinate_transformation_mode', g.GRIDS, 'half_pixel'),
    rounding: attributes.choice('nearest_mode', ROUNDINGS, 'round_prefer_floor'),
  };
}

/** ONNX Runtime would multiply 10 by the float nearest 0.7, and round down to 6. */
const ROUNDING_MARGIN = 1e-5;

const interpolate: Translator = (operands) => {
  const { attributes, input } = operands;
  const all = count(input().shape.length);
  const sides = ['pads_begin', 'pads_end'].map((name) => attributes.integers(name, []));
  const pads = sides.flatMap((side) => all.map((axis) => side[axis] ?? 0));
  const x = g.pad(input(), pads);
  const { sizes, scales, grid, rounding, ...request } = readRequest(operands);
  const axes = request.axes.map((axis) => axisIn(all.length, axis));
  const targets = scales ?? dimsIn(sizes as Value);
  if (targets.length !== axes.length || targets.some((each) => isKnown(each) && !(each > 0)))
    invalid(`its sizes or scales do not suit the axes ${axes}`);

  const shape = x.shape.map((length, axis): Dim => {
    const target = targets[axes.indexOf(axis)];
    if (target === undefined || (scales && target === 1)) return length;
    if (!scales) return target;
    return isKnown(length) ? Math.floor(length * (target as number) + ROUNDING_MARGIN) : unknown();
  });
  const factors = x.shape.map((length, axis) => {
    const made = shape[axis];
    if (scales || made === length) return scales?.[axes.indexOf(axis)] ?? 1;
    return isKnown(made) && isKnown(length) ? made / length : Number.NaN;
  });
  const [shrinks, grows] = [factors.some((each) => !(each >= 1)), factors.some((each) => !(each <= 1))];
  const mode = attributes.choice('mode', ['nearest', 'linear', 'linear_onnx', 'cubic']);
  if (attributes.flag('antialias') && mode === 'linear' && shrinks) unsupported('shrinking with antialias="true"');
  // "simple" rounds up where it shrinks. A free size is taken to grow, as decoders do.
  const surelyShrinks = factors.some((each) => each < 1);
  if (mode === 'nearest' && rounding === 'simple' && surelyShrinks && grows) unsupported('"simple" rounding both ways');
  const options: Sampling = {
    mode: mode === 'linear_onnx' ? 'linear' : mode,
    grid,
    rounding: rounding !== 'simple' ? rounding : surelyShrinks ? 'ceil' : 'floor',
    cubic: attributes.number('cube_coeff', -0.75),
  };

  const isExact = (factor: number, axis: number): boolean => {
    const length = x.shape[axis];
    return !isKnown(length) || Math.floor(length * Math.fround(factor)) === shape[axis];
  };
  if (factors.every(scales ? isExact : Number.isInteger))
    return g.emit('Resize', [x, undefined, g.list('float32', factors)], g.onnxSampling(options), { shape });
  const lengths = shape.map((dim, axis) => {
    if (isKnown(dim)) return dim;
    if (dim === x.shape[axis]) return g.lengthsOf(x, axis);
    return sizes ? g.gather(sizes, axes.indexOf(axis), 0) : unsupported('this scale on a free size');
  });
  return g.emit('Resize', [x, undefined, undefined, g.shapeFrom(...lengths)], g.onnxSampling(options), { shape });
};

export const INTERPOLATION: Translators = { Interpolate: interpolate };
