// Operators that rearrange maps. Those whose result is not a map are left to their reference operators.

import { sizeOf } from '@inferloom/core';
import { axisIn, count, isKnown } from '@inferloom/graph/ops/dims';
import { knownList, listOf } from '@inferloom/graph/ops/operands';
import type { Inputs, Operand } from '@inferloom/graph/ops/operator';
import { RESHAPES } from '@inferloom/graph/ops/reshapes';
import { sliceRanges, splitRanges } from '@inferloom/graph/ops/slices';
import type { Range } from '@inferloom/graph/tensor/view';
import { refuse } from '../../errors';
import type { Size } from '../../program/buffers';
import { type Channels, type Factor, isChannels } from '../../program/views';
import { addCopy, packed } from './layers';
import { inferOutput } from './reference';
import { reshape } from './reshape';
import { planarOf } from './tensors';
import { type Builder, type Lowering, type Lowerings, type MapValue, operandOf, optionalAt, scalarIn } from './values';
import { allChannels, inLayout, isAlike, isChannelAxis, picksOf, viewOf } from './views';

const pad: Lowering = (node) => {
  const { mode = 'constant', value = 0 } = node.attributes;
  const pads = knownList(optionalAt(node, 1), node.attributes.pads as number[]) ?? [];
  const rank = pads.length / 2;
  const [images, before, top = 0, left = 0] = pads.slice(0, rank);
  const [moreImages, after = 0, bottom = 0, right = 0] = pads.slice(rank);
  const isZeros = mode === 'constant' && (optionalAt(node, 2)?.data[0] ?? value) === 0 && !node.inputs[3];
  if (!isZeros || after < 0 || images || before || moreImages) refuse('this padding');
  const { map, axes } = planarOf(node);
  if (axes.length !== rank) refuse('this padding');
  return inLayout(addCopy(node.builder, map, { pads: [top, left, bottom, right] }, map.channels + after), 'nchw', rank);
};

/** Upsample, and Resize before opset 11, take just the scales and round down. */
export function resizeSettings({ opset, attributes }: Parameters<Lowering>[0]) {
  const isOld = opset < 11;
  const {
    mode = 'nearest',
    coordinate_transformation_mode: grid = isOld ? 'asymmetric' : 'half_pixel',
    nearest_mode: rounding = isOld ? 'floor' : 'round_prefer_floor',
    keep_aspect_ratio_policy: policy = 'stretch',
  } = attributes as Record<string, string>;
  if (attributes.axes || attributes.antialias || policy !== 'stretch') refuse('this resize');
  return { mode, grid, rounding, scalesAt: isOld ? 1 : 2 };
}

const repeatPixels: Lowering = (node) => {
  const { mode, grid, rounding, scalesAt } = resizeSettings(node);
  const isCentred = grid === 'half_pixel' || grid === 'pytorch_half_pixel';
  const repeats = grid === 'asymmetric' ? rounding === 'floor' : isCentred && rounding.startsWith('round');
  const { map } = planarOf(node);
  const sizes = listOf(operandOf(node.inputs[3]));
  const [images, channels, ...factor] = sizes?.length
    ? sizes.map((length, axis) => (length === map.shape[axis] ? 1 : Number(length) / Number(map.shape[axis])))
    : (knownList(optionalAt(node, scalesAt), node.attributes.scales as number[]) ?? []);
  const isWhole = factor.length === 2 && factor.every((each) => Number.isInteger(each) && each > 0);
  if (mode !== 'nearest' || !repeats || images !== 1 || channels !== 1 || !isWhole)
    refuse('a resize that does not just repeat pixels');
  return inLayout(addCopy(node.builder, map, { factor: factor as unknown as Size }));
};

/** Whether two maps agree in each length that an axis multiplies with another, and that so cannot be checked alone. */
export const sharesProducts = (axes: Factor[][], a: MapValue, b: MapValue): boolean =>
  axes.every(
    (factors) =>
      factors.length < 2 || factors.every((each) => isChannels(each) || a.map.shape[each] === b.map.shape[each]),
  );

const concat: Lowering = (node) => {
  const inputs = node.inputs.filter((value) => value?.kind === 'map');
  const [first, ...rest] = inputs;
  if (!first || inputs.length < node.inputs.length || !inferOutput(node, 'always')) return undefined;
  const axis = axisIn(first.axes.length, node.attributes.axis as number);
  // In [N,C,H,W], one map may be known to have a length of 1 that only a run can tell of another.
  const spelt = ({ axes, map }: MapValue): Factor[][] =>
    axes.map((factors, at) =>
      at === axis ? [] : axis === 1 && map.shape[at] === 1 && !factors.length ? [at as Factor] : factors,
    );
  const fits = (value: MapValue): boolean =>
    isChannelAxis(value, axis) && isAlike(spelt(value), spelt(first)) && sharesProducts(first.axes, first, value);
  if (!inputs.every(fits)) return undefined;
  const picks = inputs.map(picksOf);
  const map = addCopy(node.builder, first.map, { picks, rest: rest.map((each) => each.map) }, picks.flat().length);
  return viewOf(map, first.axes.with(axis, [allChannels(map)]));
};

/** A range along an axis of channels. It takes a copy only if it cuts through a shuffle's groups. */
function narrow(builder: Builder, value: MapValue, range: Range): MapValue {
  const { axis, start, length, step = 1 } = range;
  const [outer = { length: 1, stride: 1 }, ...inner] = value.axes[axis] as Channels[];
  const unit = sizeOf(inner.map((each) => each.length));
  if (unit > 1 && (step !== 1 || start % unit || length % unit)) return narrow(builder, packed(builder, value), range);
  const factors = [{ length: length / unit, stride: outer.stride * step }, ...inner];
  return viewOf(value.map, value.axes.with(axis, factors), value.offset + (start / unit) * outer.stride);
}

function slice(rangesOf: typeof sliceRanges): Lowering {
  return (node) => {
    const [value, ...rest] = node.inputs;
    if (value?.kind !== 'map' || rest.some((each) => each && each.kind !== 'constant')) return undefined;
    const ranges = rangesOf(node.inputs.map((each) => operandOf(each)) as Inputs<Operand>, node) as Range[];
    const fits = ranges.every(
      ({ axis, length }) => value.axes[axis]?.every(isChannels) && isKnown(length) && length > 0,
    );
    return fits ? ranges.reduce((view, range) => narrow(node.builder, view, range), value) : undefined;
  };
}

/** One index along an axis of channels. */
const gather: Lowering = (node) => {
  const [value, indices] = node.inputs;
  const [index, rank] = [scalarIn(indices), operandOf(indices)?.shape.length ?? 0];
  if (value?.kind !== 'map' || index === undefined || !inferOutput(node, 'always')) return undefined;
  const axis = axisIn(value.axes.length, Number(node.attributes.axis ?? 0));
  if (!value.axes[axis]?.every(isChannels)) return undefined;
  const start = index < 0 ? index + Number(operandOf(value)?.shape[axis]) : index;
  const { map, axes, offset } = narrow(node.builder, value, { axis, start, length: 1 });
  return viewOf(map, axes.toSpliced(axis, 1, ...count(rank).map(() => [])), offset);
};

const transpose: Lowering = (node) => {
  const [value] = node.inputs;
  if (value?.kind !== 'map' || !inferOutput(node, 'always')) return undefined;
  const order = (node.attributes.perm as number[] | undefined) ?? count(value.axes.length).reverse();
  return { ...value, axes: order.map((axis) => value.axes[axis] as Factor[]) };
};

export const LAYOUT: Lowerings = {
  Pad: pad,
  Resize: repeatPixels,
  Upsample: repeatPixels,
  Concat: concat,
  Slice: slice(sliceRanges),
  Split: slice(splitRanges),
  Gather: gather,
  Transpose: transpose,
  ...Object.fromEntries(Object.keys(RESHAPES).map((op) => [op, reshape])),
  Identity: ({ inputs }) => inputs[0],
  Dropout: ({ inputs, index }) =>
    index > 0 || (inputs[2] && scalarIn(inputs[2]) !== 0) ? refuse('dropout in training') : inputs[0],
};
