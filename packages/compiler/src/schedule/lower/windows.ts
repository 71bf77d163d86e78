// Convolutions, dense layers and pools.

import { axisIn } from '@inferloom/graph/ops/dims';
import { knownList } from '@inferloom/graph/ops/operands';
import { refuse } from '../../errors';
import { extent, type FeatureMap, NO_PADS, perAxis, type Window } from '../../program/buffers';
import { filled } from '../../program/kernels';
import { WEIGHTED_SUM } from '../../program/reference';
import { filtersOf } from './filters';
import { addLayer } from './layers';
import { mapOf, planarOf } from './tensors';
import { constantAt, floatsAt, type Lowering, type Node, optionalAt } from './values';

/** Bounds the code and the padding that one window can ask of a back end. */
const LARGEST_EXTENT = 128;

function windowOf({ attributes }: Node, input: FeatureMap, size: number[]): Window {
  const { strides: stride = [1, 1], dilations: dilation = [1, 1], auto_pad: automatic } = attributes;
  const pads = automatic === 'VALID' ? NO_PADS : (attributes.pads ?? NO_PADS);
  const window = { size, stride, dilation, pads } as unknown as Window;
  const lengths = [...window.size, ...window.stride, ...window.dilation];
  if (size.length !== 2 || lengths.length !== 6 || window.pads.length !== 4)
    refuse('a window that is not two-dimensional');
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
  const [top, left] = perAxis((axis) => (automatic === 'SAME_UPPER' ? Math.floor : Math.ceil)(total[axis] / 2));
  return { ...window, pads: [top, left, total[0] - top, total[1] - left] };
}

const conv: Lowering = (node) => {
  const [channels = 0, perGroup = 0, ...size] = constantAt(node, 1).shape;
  const { group = 1, strides = [1, 1], pads = NO_PADS } = node.attributes;
  const isWeightedSum = String([channels, size, group, strides, pads]) === '1,1,1,1,1,1,0,0,0,0' && !node.inputs[2];
  if (node.inputs[0]?.kind === 'reference' && isWeightedSum) return node.lower(WEIGHTED_SUM, node.inputs);

  const [input, groups] = [planarOf(node), Number(group)];
  if (perGroup * groups !== input.channels || channels % groups !== 0) refuse('a weight of the wrong size');
  const isDepthwise = groups === channels && perGroup === 1;
  const bias = node.inputs[2] ? floatsAt(node, 2, channels) : filled(channels, 0);
  const weights = { ...filtersOf(node, 0), bias, groups, window: windowOf(node, input, size) };
  return addLayer(node, { kind: isDepthwise ? 'depthwise' : 'conv', input, ...weights }, channels);
};

/** A dense layer is a convolution whose window is the whole map. Its outputs lie along `axis` of the matrix. */
function dense(node: Node, axis: 0 | 1) {
  const { map: input, isFlat } = mapOf(node);
  const { shape } = constantAt(node, 1);
  const { size, channels, isFixed } = input;
  if (!isFixed) refuse('a dense layer on a picture of any size');
  if (!isFlat || shape.length !== 2 || shape[1 - axis] !== channels * size[0] * size[1]) refuse('this matrix product');
  const outputs = shape[axis] as number;
  const window: Window = { size, stride: [1, 1], dilation: [1, 1], pads: NO_PADS };
  const weights = { ...filtersOf(node, axis), bias: filled(outputs, 0), groups: 1, window };
  return { ...addLayer(node, { kind: 'conv', input, ...weights }, outputs), isFlat };
}

const gemm: Lowering = (node) => {
  const { alpha = 1, beta = 1, transA, transB } = node.attributes;
  if (transA) refuse('this matrix product');
  const times = (value: Node['inputs'][0], factor: unknown) =>
    node.lower('Mul', [
      value,
      { kind: 'constant', array: { type: 'float32', shape: [], data: filled(1, Number(factor)) } },
    ]);
  const product = times(dense(node, transB ? 0 : 1), alpha);
  return node.inputs[2] ? node.lower('Add', [product, times(node.inputs[2], beta)]) : product;
};

function pool(reduce: 'max' | 'mean'): Lowering {
  return (node) => {
    const { kernel_shape: size = [], count_include_pad: countsPadding, ceil_mode: roundsUp } = node.attributes;
    const input = planarOf(node);
    const window = { ...windowOf(node, input, size as number[]), roundsUp: Boolean(roundsUp) };
    if (String(window.dilation) !== '1,1') refuse('a dilated pool');
    if (window.pads.some((pad, side) => pad >= (window.size[side % 2] as number)))
      refuse('a window of this size or padding');
    return addLayer(node, { kind: 'pool', input, reduce, window, countsPadding: Boolean(countsPadding) });
  };
}

const globalPool =
  (reduce: 'max' | 'mean'): Lowering =>
  (node) =>
    addLayer(node, { kind: 'pool', input: planarOf(node), reduce });

/** Over height and width, it is a global pool. */
function reduction(reduce: 'max' | 'mean'): Lowering {
  return (node) => {
    const {
      inputs: [value],
      attributes: { axes, keepdims = 1 },
    } = node;
    if (value?.kind !== 'map' || value.isFlat) return undefined;
    const reduced = knownList(optionalAt(node, 1), axes as number[])?.map((axis) => axisIn(4, axis));
    if (String(reduced?.sort()) !== '2,3') return undefined;
    return { ...addLayer(node, { kind: 'pool', input: value.map, reduce }), isFlat: !keepdims };
  };
}

export const WINDOWS: Record<string, Lowering> = {
  Conv: conv,
  Gemm: gemm,
  MatMul: (node) => dense(node, 1),
  MaxPool: pool('max'),
  AveragePool: pool('mean'),
  GlobalMaxPool: globalPool('max'),
  GlobalAveragePool: globalPool('mean'),
  ReduceMax: reduction('max'),
  ReduceMean: reduction('mean'),
};
