// Operators that compute. Each knows an integer tensor by its array, which is not a Float32Array.

import { mismatch, refuse } from '@inferloom/compiler/errors';
import { sizeOf } from '@inferloom/core';
import type { Elements } from '@inferloom/formats/onnx/graph';
import {
  allocateLike,
  axisOf,
  broadcast,
  type Compute,
  commonShape,
  elementsOf,
  type HostArray,
  type HostOperator,
  integers,
  listOf,
  transposed,
} from './array';
import { given } from './moves';

type Maths = (a: number, b: number, c: number) => number;

/** Works on up to three operands, broadcast together. The result has the type of `like`. */
function mapped(maths: Maths, operands: (HostArray | undefined)[], like: Elements): HostArray {
  const arrays = operands.filter((operand) => operand !== undefined);
  const shape = commonShape(...arrays.map((array) => array.shape));
  const [a, b = a, c = a] = arrays.map((array) => elementsOf(broadcast(array, shape))) as [
    Elements,
    Elements?,
    Elements?,
  ];
  const data = allocateLike(like, a.length);
  for (let i = 0; i < data.length; i++) data[i] = maths(a[i] as number, b[i] as number, c[i] as number);
  return { shape, data };
}

function elementwise(maths: Maths): HostOperator {
  const whole: Maths = (a, b, c) => Math.trunc(maths(a, b, c));
  return () =>
    (first, ...rest) =>
      mapped(first.data instanceof Float32Array ? maths : whole, [first, ...rest], first.data);
}

const scalar = (value: number): HostArray => ({ shape: [], data: Float32Array.of(value) });
const clamp = (x: number, least: number, most: number): number => Math.min(Math.max(x, least), most);

function reduction(reduce: (run: Elements) => number): HostOperator {
  return ({ axes: listed, keepdims = 1, noop_with_empty_axes: keepsAll }) => {
    if (keepsAll) refuse('a reduction over no axes');
    return (array, second) => {
      const all = [...array.shape.keys()];
      const named = given(second, listed)?.map((axis) => axisOf(axis, all.length));
      const axes = named?.length ? named : all;
      const kept = all.filter((axis) => !axes.includes(axis));
      const shape = (keepdims ? all : kept).map((axis) => (kept.includes(axis) ? (array.shape[axis] as number) : 1));
      const elements = elementsOf(transposed(array, [...kept, ...axes]));
      const run = elements.length / sizeOf(shape);
      const data = allocateLike(elements, sizeOf(shape)).map((_, i) =>
        reduce(elements.subarray(i * run, (i + 1) * run)),
      );
      return { shape, data };
    };
  };
}

const total = (run: Elements): number => (run as Float32Array).reduce((sum, x) => sum + x, 0);

/** Before opset 13 it ran over every axis from the given one on. */
const softmax: HostOperator =
  ({ axis: listed }, { opset }) =>
  (array) => {
    const { shape } = array;
    const axis = axisOf(listed ?? (opset < 13 ? 1 : -1), shape.length);
    const step = opset < 13 ? 1 : sizeOf(shape.slice(axis + 1));
    const block = sizeOf(shape.slice(axis));
    const [from, data] = [elementsOf(array), new Float32Array(sizeOf(shape))];
    for (let start = 0; start < data.length; start += block) {
      for (let first = start, end = start + block; first < start + step; first++) {
        let [most, sum] = [-Infinity, 0];
        for (let i = first; i < end; i += step) most = Math.max(most, from[i] as number);
        for (let i = first; i < end; i += step) {
          data[i] = Math.exp((from[i] as number) - most);
          sum += data[i] as number;
        }
        for (let i = first; i < end; i += step) data[i] = (data[i] as number) / sum;
      }
    }
    return { shape, data };
  };

/** Quantisation's scale and zero point, lined up with their axis. */
function onAxis({ shape }: HostArray, axis: unknown, scale?: HostArray, zero?: HostArray): HostArray[] {
  return [scale ?? scalar(1), zero ?? scalar(0)].map((array) => {
    const data = elementsOf(array);
    const after = data.length > 1 ? shape.length - 1 - axisOf(axis ?? 1, shape.length) : 0;
    return { data, shape: data.length > 1 ? [data.length, ...Array(after).fill(1)] : [] };
  });
}

/** Half goes to the even neighbour. */
const roundToEven = (x: number): number => Math.round(x) - (Math.abs(x % 1) === 0.5 ? Math.abs(Math.round(x) % 2) : 0);

const quantise: HostOperator = ({ axis, block_size: blocks, output_dtype: type }) => {
  if (blocks || type) refuse('this quantisation');
  return (x, scale, zero) => {
    const like = zero?.data ?? new Uint8Array();
    const least = like instanceof Int8Array ? -128 : 0;
    const maths: Maths = (value, step, shift) =>
      clamp(roundToEven(Math.fround(value / step)) + shift, least, least + 255);
    return mapped(maths, [x, ...onAxis(x, axis, scale, zero)], like);
  };
};

const dequantise: HostOperator = ({ axis, block_size: blocks }) => {
  if (blocks) refuse('this quantisation');
  return (x, scale, zero) =>
    mapped((value, step, shift) => (value - shift) * step, [x, ...onAxis(x, axis, scale, zero)], new Float32Array());
};

const [FLOAT32, INT32, INT64] = [1, 6, 7];
const cast: HostOperator = ({ to }) => {
  if (to === FLOAT32) return (array) => ({ shape: array.shape, data: Float32Array.from(elementsOf(array)) });
  if (to !== INT32 && to !== INT64) refuse('a cast to this type');
  return (array) => mapped(Math.trunc, [array], new Float64Array());
};

const range: Compute = (...operands) => {
  const [start, limit, step] = operands.map((operand) => listOf(operand)?.[0]) as [number, number, number];
  const data = allocateLike(operands[0].data, Math.max(0, Math.ceil((limit - start) / step)));
  return { shape: [data.length], data: data.map((_, i) => start + i * step) };
};

/** [N,C,H,W] by [1,C,1,1]: a weighted sum of planes, with which YOLO turns distributions into distances. */
export const weighPlanes: Compute = (array, filter) => {
  const [images = 0, planes = 0, ...size] = array.shape;
  const [from, weights, area] = [elementsOf(array), listOf(filter) ?? [], sizeOf(size)];
  if (planes !== weights.length) mismatch('a filter does not fit its input');
  const data = new Float32Array(images * area);
  for (let plane = 0; plane < images * planes; plane++) {
    const [weight, to] = [weights[plane % planes] as number, Math.floor(plane / planes) * area];
    for (let i = 0; i < area; i++)
      data[to + i] = (data[to + i] as number) + weight * (from[plane * area + i] as number);
  }
  return { shape: [images, 1, ...size], data };
};

export const MATHS: Record<string, HostOperator> = {
  Add: elementwise((a, b) => a + b),
  Sub: elementwise((a, b) => a - b),
  Mul: elementwise((a, b) => a * b),
  Div: elementwise((a, b) => a / b),
  Pow: elementwise((a, b) => a ** b),
  Neg: elementwise((x) => -x),
  Exp: elementwise(Math.exp),
  Sqrt: elementwise(Math.sqrt),
  Floor: elementwise(Math.floor),
  Ceil: elementwise(Math.ceil),
  Tanh: elementwise(Math.tanh),
  Relu: elementwise((x) => Math.max(x, 0)),
  Sigmoid: elementwise((x) => 1 / (1 + Math.exp(-x))),
  Equal: elementwise((a, b) => Number(a === b)),
  Where: () => (test, a, b) => mapped((is, x, y) => (is ? x : y), [test, a, b], (a as HostArray).data),
  Clip:
    ({ min = -Infinity, max = Infinity }) =>
    (x, least = scalar(Number(min)), most = scalar(Number(max))) =>
      mapped(clamp, [x, least, most], x.data),
  ReduceSum: reduction(total),
  ReduceMean: reduction((run) => total(run) / run.length),
  ReduceMax: reduction((run) => (run as Float32Array).reduce((most, x) => Math.max(most, x), -Infinity)),
  ReduceL2: reduction((run) => Math.sqrt(total(run.map((x) => x * x)))),
  Softmax: softmax,
  QuantizeLinear: quantise,
  DequantizeLinear: dequantise,
  Cast: cast,
  Range: () => range,
  Shape:
    ({ start, end }) =>
    ({ shape }) =>
      integers(shape.slice(start as number | undefined, end as number | undefined)),
  ConstantOfShape({ value = scalar(0).data }) {
    if (typeof value === 'string') refuse('a constant of this type');
    return (shape) => broadcast({ shape: [], data: value as Elements }, listOf(shape) ?? []);
  },
};
