// Operators that rearrange maps. Those whose result is not a map are left to their reference operators.

import { isKnown } from '@inferloom/graph/ops/dims';
import { knownList, listOf } from '@inferloom/graph/ops/operands';
import type { Inputs, Operand } from '@inferloom/graph/ops/operator';
import { RESHAPES } from '@inferloom/graph/ops/reshapes';
import { sliceRanges, splitRanges } from '@inferloom/graph/ops/slices';
import { refuse } from '../../errors';
import type { Size } from '../../program/buffers';
import { addCopy } from './layers';
import { inferOutput, referenceValue } from './reference';
import { importOf, isOneSegment, movesChannelsFirst, planarOf } from './tensors';
import { type Lowering, type MapValue, type Node, operandOf, optionalAt, type Value } from './values';

const isPlanar = (value?: Value): value is MapValue => value?.kind === 'map' && !value.isFlat;

const pad: Lowering = (node) => {
  const input = planarOf(node);
  const { mode = 'constant', value = 0 } = node.attributes;
  const pads = knownList(optionalAt(node, 1), node.attributes.pads as number[]) ?? [];
  const [images, before, top = 0, left = 0, moreImages, after = 0, bottom = 0, right = 0] = pads;
  const isZeros = mode === 'constant' && (optionalAt(node, 2)?.data[0] ?? value) === 0 && !node.inputs[3];
  if (!isZeros || pads.length !== 8 || Math.min(...pads) < 0 || images || before || moreImages) refuse('this padding');
  return addCopy(node, input, { pads: [top, left, bottom, right] }, input.channels + after);
};

/** Upsample, and Resize before opset 11, take just the scales and round down. */
const resize: Lowering = (node) => {
  const input = planarOf(node);
  const isOld = node.opset < 11;
  const {
    mode = 'nearest',
    coordinate_transformation_mode: grid = isOld ? 'asymmetric' : 'half_pixel',
    nearest_mode: rounding = isOld ? 'floor' : 'round_prefer_floor',
    axes,
    keep_aspect_ratio_policy: policy = 'stretch',
  } = node.attributes;
  const isCentred = grid === 'half_pixel' || grid === 'pytorch_half_pixel';
  const repeats = grid === 'asymmetric' ? rounding === 'floor' : isCentred && String(rounding).startsWith('round');
  const { shape } = input;
  const sizes = listOf(operandOf(node.inputs[3]));
  const [images, channels, ...factor] = sizes?.length
    ? sizes.map((length, axis) => (length === shape[axis] ? 1 : Number(length) / Number(shape[axis])))
    : (knownList(optionalAt(node, isOld ? 1 : 2)) ?? []);
  const isWhole = factor.length === 2 && factor.every((each) => Number.isInteger(each) && each > 0);
  if (mode !== 'nearest' || !repeats || axes || policy !== 'stretch' || images !== 1 || channels !== 1 || !isWhole)
    refuse('a resize that does not just repeat pixels');
  return addCopy(node, input, { factor: factor as unknown as Size });
};

const concat: Lowering = (node) => {
  const {
    inputs,
    attributes: { axis },
  } = node;
  if (!inputs.every(isPlanar) || (axis !== 1 && axis !== -3)) return undefined;
  const [first, ...rest] = inputs.map(({ map }) => map);
  const channels = inputs.reduce((total, { map }) => total + map.channels, 0);
  return first && isOneSegment([first, ...rest]) ? addCopy(node, first, { rest }, channels) : undefined;
};

/** A run of channels. */
function slice(rangesOf: typeof sliceRanges): Lowering {
  return (node) => {
    const [value, ...rest] = node.inputs;
    if (!isPlanar(value) || rest.some((each) => each && each.kind !== 'constant')) return undefined;
    const [range, ...more] = rangesOf(node.inputs.map((each) => operandOf(each)) as Inputs<Operand>, node);
    if (range?.axis !== 1 || more.length > 0) return undefined;
    const { start: from, length: count, step = 1 } = range;
    return step === 1 && isKnown(count) && count > 0 ? addCopy(node, value.map, { from, count }, count) : undefined;
  };
}

/** A computed shape whose free lengths are the input's own, with 0 to copy each. No run need then compute it. */
function constantTarget({ op, inputs: [value, target], attributes }: Node): Value | undefined {
  if (op !== 'Reshape' || target?.kind !== 'reference' || attributes.allowzero) return undefined;
  const own = operandOf(value)?.shape;
  const lengths = listOf(target.always)?.map((dim, axis) => (!isKnown(dim) && dim === own?.[axis] ? 0 : dim));
  if (!lengths?.every(isKnown)) return undefined;
  return { kind: 'constant', array: { type: 'int64', shape: [lengths.length], data: Float64Array.from(lengths) } };
}

/** To [N, C×H×W], or from that back to [N,C,H,W]. */
const reshape: Lowering = (node) => {
  const [value] = node.inputs;
  const target = constantTarget(node);
  if (target) return node.lower('Reshape', [value, target]);
  if (value?.kind !== 'map') return undefined;
  const shape = inferOutput(node, 'always')?.shape;
  const same = [true, false].map((isFlat) => ({ ...value, isFlat }));
  const found = same.find((each) => String(operandOf(each)?.shape) === String(shape));
  return value.map.isFixed || node.op === 'Flatten' ? found : undefined;
};

/** A channels-last image is imported at once, so that layers do its scaling too. */
const transpose: Lowering = (node) =>
  node.inputs[0]?.kind === 'input' && movesChannelsFirst(node.op, node.attributes)
    ? importOf(node.builder, referenceValue(node))
    : undefined;

export const LAYOUT: Record<string, Lowering> = {
  Pad: pad,
  Resize: resize,
  Upsample: resize,
  Concat: concat,
  Slice: slice(sliceRanges),
  Split: slice(splitRanges),
  Transpose: transpose,
  ...Object.fromEntries(Object.keys(RESHAPES).map((op) => [op, reshape])),
  Identity: ({ inputs }) => inputs[0],
  Dropout: ({ inputs }) => (inputs[2] ? refuse('dropout with a training mode') : inputs[0]),
};
