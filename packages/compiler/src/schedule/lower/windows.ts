// Convolutions, dense layers and pools.

import { axisIn, count } from '@inferloom/graph/ops/dims';
import { knownList } from '@inferloom/graph/ops/operands';
import { refuse } from '../../errors';
import { extent, type FeatureMap, NO_PADS, perAxis, type Size, type Window } from '../../program/buffers';
import { filled } from '../../program/kernels';
import { BATCH, type Factor, HEIGHT, isChannels, WIDTH } from '../../program/views';
import { filtersOf } from './filters';
import { addLayer, packed, whole } from './layers';
import { planarOf, rowsOf } from './tensors';
import {
  constantAt,
  floatsAt,
  type Lowering,
  type Lowerings,
  type MapValue,
  type Node,
  optionalAt,
  scalar,
} from './values';
import { allChannels, inLayout, isAlike, viewOf } from './views';

/** Bounds the code and the padding that one window can ask of a back end. */
const LARGEST_EXTENT = 128;

export const windowOver = (size: Size, stride: Size = [1, 1]): Window => ({
  size,
  stride,
  dilation: [1, 1],
  pads: NO_PADS,
});

/** A window along one axis is one pixel wide. */
export function windowOf({ attributes }: Node, { map: input, axes }: MapValue, size: number[]): Window {
  const { strides, dilations, pads, auto_pad: automatic } = attributes as Record<string, number[] | undefined>;
  const rank = axes.length - 2;
  const given = String(automatic) === 'VALID' ? undefined : pads;
  if ([size, strides, dilations].some((list) => list && list.length !== rank) || (given && given.length !== 2 * rank))
    refuse('a window that does not suit its input');
  const [before, after] = [0, rank].map((side) => perAxis((axis) => (axis < rank && given?.[side + axis]) || 0));
  const [own, stride, dilation] = [size, strides, dilations].map((list) => perAxis((axis) => list?.[axis] ?? 1));
  const window = { size: own, stride, dilation, pads: [before, after].flat() } as unknown as Window;
  const lengths = [...window.size, ...window.stride, ...window.dilation];
  if (Math.min(...lengths) < 1 || Math.min(...window.pads) < 0 || Math.max(...lengths, ...window.pads) > LARGEST_EXTENT)
    refuse('a window of this size or padding');
  if (!String(automatic).startsWith('SAME')) return window;

  if (!input.isFixed && String(stride) !== '1,1') refuse('automatic padding on a picture of any size');
  const lacking = perAxis((axis) => {
    const [length, step] = [input.size[axis], window.stride[axis]];
    return (Math.ceil(length / step) - 1) * step + extent(window, axis) - length;
  });
  // ONNX Runtime then moves the first window inwards, where other runtimes leave it at the edge.
  if (Math.min(...lacking) < -1) refuse('automatic padding with a stride that is longer than the window');
  const total = perAxis((axis) => Math.max(0, lacking[axis]));
  const [top, left] = perAxis((axis) => (String(automatic) === 'SAME_UPPER' ? Math.floor : Math.ceil)(total[axis] / 2));
  return { ...window, pads: [top, left, total[0] - top, total[1] - left] };
}

const conv: Lowering = (node) => {
  const [channels = 0, perGroup = 0, ...size] = constantAt(node, 1).shape;
  const groups = Number(node.attributes.group ?? 1);
  const value = planarOf(node, perGroup * groups);
  if (perGroup * groups !== value.map.channels || channels % groups !== 0) refuse('a weight of the wrong size');
  const kind = groups === channels && perGroup === 1 ? 'depthwise' : 'conv';
  const bias = node.inputs[2] ? floatsAt(node, 2, channels) : filled(channels, 0);
  const weights = { ...filtersOf(node, 0), bias, groups, window: windowOf(node, value, size) };
  return inLayout(addLayer(node.builder, { kind, input: value.map, ...weights }, channels), 'nchw', value.axes.length);
};

/** The node's first input, if it is whole maps of a known size, each flattened to a row. */
function flattenedOf({ builder, inputs: [value] }: Node): MapValue | undefined {
  if (value?.kind !== 'map' || !value.map.isFixed) return undefined;
  const own = packed(builder, value);
  return isAlike(own.axes, viewOf(own.map, [[BATCH], [allChannels(own.map), HEIGHT, WIDTH]]).axes) ? own : undefined;
}

/** A dense layer is a convolution whose window is one pixel, or a whole flattened map. Its outputs lie along `axis`. */
function dense(node: Node, axis: 0 | 1): MapValue {
  const { shape } = constantAt(node, 1);
  const [outputs = 0, depth = 0] = [shape[axis], shape[1 - axis]];
  const flattened = flattenedOf(node);
  const { map: input, axes } = flattened ?? rowsOf(node, depth);
  const window = windowOver(flattened ? input.size : [1, 1]);
  if (shape.length !== 2 || depth !== input.channels * window.size[0] * window.size[1]) refuse('this matrix product');
  const weights = { ...filtersOf(node, axis), bias: filled(outputs, 0), groups: 1, window };
  const map = addLayer(node.builder, { kind: 'conv', input, ...weights }, outputs);
  return viewOf(map, axes.with(-1, [allChannels(map)]));
}

const gemm: Lowering = (node) => {
  const { alpha = 1, beta = 1, transA, transB } = node.attributes;
  const [x, matrix, bias] = node.inputs;
  const rows = transA ? node.lower('Transpose', [x]) : x;
  const product = node.lower('Mul', [dense({ ...node, inputs: [rows, matrix] }, transB ? 0 : 1), scalar(alpha)]);
  return bias ? node.lower('Add', [product, node.lower('Mul', [bias, scalar(beta)])]) : product;
};

function pool(reduce: 'max' | 'mean', isGlobal = false): Lowering {
  return (node) => {
    const { kernel_shape: size = [], count_include_pad: countsPadding, ceil_mode: roundsUp } = node.attributes;
    const value = node.index === 0 ? planarOf(node) : refuse("a pool's indices");
    const window = isGlobal ? undefined : { ...windowOf(node, value, size as number[]), roundsUp: Boolean(roundsUp) };
    if (window && String(window.dilation) !== '1,1') refuse('a dilated pool');
    if (window?.pads.some((pad, side) => pad >= (window.size[side % 2] as number)))
      refuse('a window of this size or padding');
    const layer = { kind: 'pool' as const, input: value.map, reduce, window, countsPadding: Boolean(countsPadding) };
    return inLayout(addLayer(node.builder, layer), 'nchw', value.axes.length);
  };
}

/** The axes that a reduction takes, or `undefined` if it leaves its input as it is. */
export function reducedAxes(node: Node, rank: number): number[] | undefined {
  const listed = knownList(optionalAt(node, 1), node.attributes.axes as number[]) ?? [];
  if (listed.length > 0) return listed.map((axis) => axisIn(rank, axis));
  return node.attributes.noop_with_empty_axes ? undefined : count(rank);
}

/** The view after a reduction, whose result is `map`. */
export const reducedView = ({ attributes }: Node, map: FeatureMap, value: MapValue, reduced: number[]): MapValue =>
  viewOf(
    map,
    value.axes.flatMap((factors, axis): Factor[][] =>
      !reduced.includes(axis) ? [factors] : attributes.keepdims === 0 ? [] : [[]],
    ),
    map.channels === value.map.channels ? value.offset : 0,
  );

/** Over all pixels or tokens, it is a global pool. */
function reduction(reduce: 'max' | 'mean'): Lowering {
  return (node) => {
    const [given] = node.inputs;
    const reduced = given?.kind === 'map' && reducedAxes(node, given.axes.length);
    if (!reduced) return undefined;
    const isSpatial = (factor: Factor): boolean => factor !== BATCH && !isChannels(factor);
    const fits = given.axes.every((factors, axis) =>
      factors.every((each) => isSpatial(each) === reduced.includes(axis)),
    );
    if (!fits) return undefined;
    const value = whole(node.builder, given);
    return reducedView(node, addLayer(node.builder, { kind: 'pool', input: value.map, reduce }), value, reduced);
  };
}

export const WINDOWS: Lowerings = {
  Conv: conv,
  Gemm: gemm,
  MatMul: (node) => dense(node, 1),
  MaxPool: pool('max'),
  AveragePool: pool('mean'),
  GlobalMaxPool: pool('max', true),
  GlobalAveragePool: pool('mean', true),
  ReduceMax: reduction('max'),
  ReduceMean: reduction('mean'),
};
