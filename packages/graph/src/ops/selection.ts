// Operators that select elements by their values or their positions.
import { sizeOf } from '@inferloom/core';
import { invalid } from '../errors';
import { map } from '../tensor/map';
import { contiguous, gather } from '../tensor/move';
import { around } from '../tensor/offsets';
import { stridesOf, type View } from '../tensor/view';
import { axisIn, count, isKnown, show, unknown } from './dims';
import { dimsIn, required, scalarIn } from './operands';
import { type Operator, type Operators, sameAsInput } from './operator';

function placesOfNonZeros(view: View): number[] {
  const [data, places] = [contiguous(view), [] as number[]];
  for (let i = 0; i < data.length; i++) if (data[i] !== 0) places.push(i);
  return places;
}

const compress: Operator<{ axis: number }> = {
  infer: ([{ shape }], { attributes: { axis } }) => ({
    shape: axis === undefined ? [unknown()] : shape.with(axisIn(shape.length, axis), unknown()),
  }),
  evaluate([x, condition], { attributes }) {
    const source = attributes.axis === undefined ? { shape: [sizeOf(x.shape)], data: contiguous(x) } : x;
    const axis = axisIn(source.shape.length, attributes.axis ?? 0);
    return gather(
      source,
      axis,
      placesOfNonZeros(required(condition)).filter((at) => at < (source.shape[axis] as number)),
    );
  },
};

const nonZero: Operator = {
  infer: ([x]) => ({ type: 'int64', shape: [x.shape.length, unknown()] }),
  evaluate([x]) {
    const places = placesOfNonZeros(x);
    const rows = stridesOf({ shape: x.shape }).map((stride, axis) =>
      places.map((at) => Math.floor(at / stride) % (x.shape[axis] as number)),
    );
    return { shape: [rows.length, places.length], data: Float64Array.from(rows.flat()) };
  },
};

const topK: Operator<{ axis: number; k: number; largest: number }> = {
  infer([{ type, shape }, given], { attributes, index }) {
    const [axis, k] = [axisIn(shape.length, attributes.axis ?? -1), attributes.k ?? dimsIn(given, 1)[0] ?? unknown()];
    if (isKnown(k) && (k < 0 || k > (shape[axis] as number))) invalid(`${show(shape)} has no top ${k}`);
    return { type: index === 0 ? type : 'int64', shape: shape.with(axis, k) };
  },
  evaluate([x], { attributes, index }, { shape }) {
    const axis = axisIn(shape.length, attributes.axis ?? -1);
    const [[outer, length, inner], k] = [around(x.shape, axis), shape[axis] as number];
    const [source, sign] = [contiguous(x), attributes.largest === 0 ? 1 : -1];
    const data = index === 0 ? source.slice(0, sizeOf(shape)) : new Float64Array(sizeOf(shape));
    for (let line = 0; line < outer * inner; line++) {
      const [block, first] = [Math.floor(line / inner), line % inner];
      const valueAt = (i: number): number => source[(block * length + i) * inner + first] as number;
      // The sort is stable, so the first of equals wins.
      const order = count(length).sort((a, b) => sign * (valueAt(a) - valueAt(b)));
      for (const [rank, at] of order.slice(0, k).entries())
        data[(block * k + rank) * inner + first] = index === 0 ? valueAt(at) : at;
    }
    return { shape, data };
  },
};

/** The positions along an axis, shaped to broadcast against a tensor with `trailing` axes after it. */
const positions = (length: number, trailing: number, from = 0): View => ({
  shape: [length, ...count(trailing).fill(1)],
  data: Float64Array.from(count(length, from)),
});

const trilu: Operator<{ upper: number }> = {
  infer: ([{ shape }]) => (shape.length < 2 ? invalid(`${show(shape)} is no matrix`) : {}),
  evaluate([x, diagonal], { attributes: { upper = 1 } }, output) {
    const [rows = 0, columns = 0] = x.shape.slice(-2);
    const grid = [positions(rows, 1, scalarIn(diagonal)), positions(columns, 0)];
    return map((value, row, column) => ((upper ? column >= row : column <= row) ? value : 0), [x, ...grid], output);
  },
};

const oneHot: Operator<{ axis: number }> = {
  infer([{ shape }, given, values], { attributes: { axis = -1 } }) {
    const [depth = unknown()] = dimsIn(given, 1);
    if (isKnown(depth) && !(depth >= 1)) invalid(`its depth is ${depth}`);
    const length = isKnown(depth) ? Math.trunc(depth) : depth;
    return { type: required(values).type, shape: shape.toSpliced(axisIn(shape.length + 1, axis), 0, length) };
  },
  evaluate([x, , values], { attributes }, output) {
    const axis = axisIn(output.shape.length, attributes.axis ?? -1);
    const [[off = 0, on = 1], depth] = [contiguous(required(values)), output.shape[axis] as number];
    const indices = { shape: output.shape.with(axis, 1), data: contiguous(x) };
    const isHot = (index: number, at: number): boolean => index === at || index + depth === at;
    const operands = [indices, positions(depth, x.shape.length - axis)];
    return map((index, at) => (isHot(Math.trunc(index), at) ? on : off), operands, output);
  },
};

export const SELECTION: Operators = {
  Compress: compress,
  NonZero: nonZero,
  TopK: topK,
  Trilu: trilu,
  OneHot: oneHot,
  ReverseSequence: sameAsInput,
};
