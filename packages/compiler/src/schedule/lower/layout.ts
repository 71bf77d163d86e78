// Operators that rearrange maps. What does not keep a tensor a map is left to the host.

import { listOf } from '@inferloom/graph/host/array';
import { type Cut, cutsOf, given, RESHAPES, splitOf } from '@inferloom/graph/host/moves';
import { refuse } from '../../errors';
import type { Size } from '../../program/program';
import { addCopy } from './layers';
import { sketchOf } from './tail';
import { BATCH, type MapValue, type Node, type Operator, optionalAt, planarOf, shapeOf, type Value } from './values';

const isPlanar = (value?: Value): value is MapValue => value?.kind === 'map' && !value.isFlat;

const pad: Operator = (node) => {
  const input = planarOf(node);
  const { mode = 'constant', value = 0 } = node.attributes;
  const pads = given(optionalAt(node, 1), node.attributes.pads) ?? [];
  const [images, before, top = 0, left = 0, moreImages, after = 0, bottom = 0, right = 0] = pads;
  const isZeros = mode === 'constant' && (optionalAt(node, 2)?.data[0] ?? value) === 0 && !node.inputs[3];
  if (!isZeros || pads.length !== 8 || Math.min(...pads) < 0 || images || before || moreImages) refuse('this padding');
  return addCopy(node, input, { pads: [top, left, bottom, right] }, input.channels + after);
};

/** Upsample, and Resize before opset 11, take just the scales and round down. */
const resize: Operator = (node) => {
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
  const shape = shapeOf({ kind: 'map', map: input }, node.batch);
  const sizes = listOf(sketchOf(node.inputs[3]));
  const [images, channels, ...factor] = sizes?.length
    ? sizes.map((length, axis) => (length === shape[axis] ? 1 : length / (shape[axis] as number)))
    : (listOf(optionalAt(node, isOld ? 1 : 2)) ?? []);
  const isWhole = factor.length === 2 && factor.every((each) => Number.isInteger(each) && each > 0);
  if (mode !== 'nearest' || !repeats || axes || policy !== 'stretch' || images !== 1 || channels !== 1 || !isWhole)
    refuse('a resize that does not just repeat pixels');
  return addCopy(node, input, { factor: factor as unknown as Size });
};

const concat: Operator = (node) => {
  const {
    inputs,
    attributes: { axis },
  } = node;
  if (!inputs.every(isPlanar) || (axis !== 1 && axis !== -3)) return undefined;
  const [first, ...rest] = inputs.map(({ map }) => map);
  const channels = inputs.reduce((total, { map }) => total + map.channels, 0);
  return first && addCopy(node, first, { rest }, channels);
};

/** A run of channels. */
function slice(cutsFor: (node: Node, shape: number[]) => Cut[]): Operator {
  return (node) => {
    const [value, ...rest] = node.inputs;
    if (!isPlanar(value) || rest.some((each) => each && each.kind !== 'constant')) return undefined;
    const [cut, ...more] = cutsFor(node, shapeOf(value, node.batch));
    if (cut?.axis !== 1 || cut.step !== 1 || cut.length === 0 || more.length > 0) return undefined;
    return addCopy(node, value.map, { from: cut.start, count: cut.length }, cut.length);
  };
}

/** No model's own lengths are likely to be made of this prime, so it can stand for the batch in arithmetic. */
const SOME_BATCH = 10_007;

/** To [N, C×H×W], or from that back to [N,C,H,W]. */
const reshape: Operator = ({ op, inputs: [value, second], attributes, batch }) => {
  const sketch = sketchOf(second);
  // A length that is not known at load could be anything.
  if (sketch?.data.some(Number.isNaN)) return undefined;
  // Which axes a bare Squeeze drops depends on the batch.
  if (value?.kind !== 'map' || (second && !sketch) || (op === 'Squeeze' && !second && !attributes.axes))
    return undefined;
  const concrete = (length: number): number => (length === BATCH ? SOME_BATCH : length);
  const shapeIf = (isFlat?: boolean): number[] => shapeOf({ ...value, isFlat }, batch).map(concrete);
  const target = sketch && { shape: sketch.shape, data: sketch.data.map(concrete) };
  const shape = RESHAPES[op]?.(shapeIf(value.isFlat), attributes, target);
  if (!value.map.isFixed)
    return op === 'Flatten' && (attributes.axis ?? 1) === 1 ? { ...value, isFlat: true } : undefined;
  const isFlat = [true, false].find((each) => String(shapeIf(each)) === String(shape));
  return isFlat === undefined ? undefined : { ...value, isFlat };
};

export const LAYOUT: Record<string, Operator> = {
  Pad: pad,
  Resize: resize,
  Upsample: resize,
  Concat: concat,
  Slice: slice((node, shape) =>
    cutsOf(
      shape,
      node.attributes,
      [1, 2, 3, 4].map((index) => optionalAt(node, index)),
    ),
  ),
  Split: slice((node, shape) => {
    const isChannels = node.attributes.axis === 1 || node.attributes.axis === -3;
    return isChannels ? [splitOf(shape, node.attributes, optionalAt(node, 1), node.index, node.count)] : [];
  }),
  ...Object.fromEntries(Object.keys(RESHAPES).map((op) => [op, reshape])),
  Identity: ({ inputs }) => inputs[0],
  Dropout: ({ inputs }) => (inputs[2] ? refuse('dropout with a training mode') : inputs[0]),
};
