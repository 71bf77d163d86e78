// Operators that select or place elements by index.
import { sizeOf } from '@inferloom/core';
import { invalid, unsupported } from '../errors';
import { isFloat } from '../tensor/cast';
import { add, map, multiply } from '../tensor/map';
import { allocateLike, contiguous, gather } from '../tensor/move';
import { offsetsOf } from '../tensor/offsets';
import { stridesOf, type View } from '../tensor/view';
import { axisIn, type Dim, isKnown, mayEqual, show } from './dims';
import { required } from './operands';
import type { Evaluated, Operand, Operator, Operators } from './operator';

type Attributes = { axis: number; batch_dims: number; reduction: string };

/** A way to pick blocks of a tensor by index. Gathering reads them, and scattering writes them. */
interface Addressing {
  /** The shape of all that is picked. */
  shapeOf(x: Operand, indices: Operand, attributes: Partial<Attributes>): Dim[];
  /** The length of a block, and the number of each that is picked, for a row-major tensor of this shape. */
  blocksOf(shape: number[], indices: View, attributes: Partial<Attributes>): [length: number, picked: Int32Array];
}

function checked(index: number | undefined, shape: number[], axis: number): number {
  const length = shape[axis] as number;
  if (index === undefined || index < -length || index >= length) return invalid(`an index is outside ${show(shape)}`);
  return index < 0 ? index + length : index;
}

const unsuited = (x: Operand, { shape }: Operand): never =>
  invalid(`indices of ${show(shape)} do not suit ${show(x.shape)}`);

/** Each index replaces one coordinate of its own position. */
const ALONG_AXIS: Addressing = {
  shapeOf(x, indices, attributes) {
    const axis = axisIn(x.shape.length, attributes.axis ?? 0);
    const isLonger = (length: Dim, at: number): boolean =>
      at !== axis && isKnown(length) && length > (x.shape[at] as number);
    return indices.shape.length !== x.shape.length || indices.shape.some(isLonger)
      ? unsuited(x, indices)
      : indices.shape;
  },
  blocksOf(shape, indices, attributes) {
    const [axis, strides, given] = [
      axisIn(shape.length, attributes.axis ?? 0),
      stridesOf({ shape }),
      contiguous(indices),
    ];
    const starts = offsetsOf(indices.shape, strides.with(axis, 0));
    return [1, starts.map((start, i) => start + checked(given[i], shape, axis) * (strides[axis] as number))];
  },
};

/** Each row of the indices has the first coordinates of a block, after those of the batch. */
const BY_COORDINATES: Addressing = {
  shapeOf(x, indices, { batch_dims: batch = 0 }) {
    const depth = indices.shape.at(-1) ?? invalid('its indices are a scalar');
    if (!isKnown(depth)) return unsupported('a shape whose rank only a run settles');
    const isSameBatch = x.shape.slice(0, batch).every((length, axis) => mayEqual(length, indices.shape[axis]));
    if (batch + depth > x.shape.length || !isSameBatch) unsuited(x, indices);
    return [...indices.shape.slice(0, -1), ...x.shape.slice(batch + depth)];
  },
  blocksOf(shape, indices, { batch_dims: batch = 0 }) {
    const [given, depth, rows] = [contiguous(indices), indices.shape.at(-1) as number, indices.shape.slice(0, -1)];
    const perItem = sizeOf(rows.slice(batch));
    const picked = new Int32Array(sizeOf(rows)).map((_, row) => {
      let block = Math.floor(row / perItem);
      for (let i = 0; i < depth; i++)
        block = block * (shape[batch + i] as number) + checked(given[row * depth + i], shape, batch + i);
      return block;
    });
    return [sizeOf(shape.slice(batch + depth)), picked];
  },
};

const gathering = ({ shapeOf, blocksOf }: Addressing): Operator<Attributes> => ({
  moves: 1,
  infer: ([x, indices], { attributes }) => ({ shape: shapeOf(x, required(indices), attributes) }),
  evaluate([x, indices], { attributes }, { shape }) {
    const [source, [length, picked]] = [contiguous(x), blocksOf(x.shape, indices as View, attributes)];
    if (length > 1)
      return { shape, data: gather({ shape: [source.length / length, length], data: source }, 0, picked).data };
    const data = allocateLike(source, sizeOf(shape));
    for (let i = 0; i < data.length; i++) data[i] = source[picked[i] as number] as number;
    return { shape, data };
  },
});

const REDUCTIONS: Record<string, (old: number, update: number) => number> = {
  none: (_, update) => update,
  add: add,
  mul: multiply,
  max: Math.max,
  min: Math.min,
  mean: add,
};

const scattering = ({ shapeOf, blocksOf }: Addressing): Operator<Attributes> => ({
  supports: ({ attributes: { reduction = 'none' } }) => Object.hasOwn(REDUCTIONS, reduction),
  infer([x, indices, updates], { attributes }) {
    const [wanted, { shape }] = [shapeOf(x, required(indices), attributes), required(updates)];
    const fits = shape.length === wanted.length && shape.every((length, axis) => mayEqual(length, wanted[axis]));
    return fits ? {} : invalid(`its updates are ${show(shape)}, and not ${show(wanted)}`);
  },
  evaluate([x, indices, updates], { attributes }, output) {
    const [{ shape, type }, { reduction = 'none' }] = [output, attributes];
    const [data, source] = [Float64Array.from(contiguous(x)), contiguous(updates as Evaluated)];
    const [length, picked] = blocksOf(shape, indices as View, attributes);
    const [combine, hits] = [REDUCTIONS[reduction], new Float32Array(data.length)];
    for (let from = 0; from < source.length; from++) {
      const to = (picked[Math.floor(from / length)] as number) * length + (from % length);
      data[to] = combine?.(data[to] as number, source[from] as number) as number;
      hits[to] = (hits[to] as number) + 1;
    }
    if (reduction !== 'mean') return map((value) => value, [{ shape, data }], output);
    const round = isFloat(type) ? Number : Math.floor;
    return map(
      (sum, terms) => round(sum / (terms + 1)),
      [
        { shape, data },
        { shape, data: hits },
      ],
      output,
    );
  },
});

export const INDEXING: Operators = {
  GatherND: gathering(BY_COORDINATES),
  GatherElements: gathering(ALONG_AXIS),
  ScatterND: scattering(BY_COORDINATES),
  ScatterElements: scattering(ALONG_AXIS),
};
