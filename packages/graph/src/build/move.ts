import {
  axisIn,
  broadcastShapes,
  count,
  type Dim,
  isKnown,
  isSameShape,
  mayEqual,
  product,
  show,
  unknown,
} from './dims';
import { cast } from './elementwise';
import { invalid } from './problems';
import { flat, shapeOf } from './reshape';
import { broadcastStrides, stridesOf, walker } from './strides';
import { dimsIn, emit, integers, isConstant, roomFor, SHAPE_SIZED, scalar, type Value } from './value';

/** The elements of `x` read with other strides, if they are known. */
export function view(x: Value, shape: Dim[], strides: number[], start = 0): Dim[] | undefined {
  const result = roomFor(x.type, shape, [x]);
  const next = walker(shape, strides, start);
  if (result) for (let i = 0; i < result.length; i++) result[i] = x.elements?.[next()] as Dim;
  return result;
}

export function transpose(x: Value, perm: number[]): Value {
  const axes = String(count(x.shape.length));
  if (String(perm.toSorted((a, b) => a - b)) !== axes)
    invalid(`[${perm}] is no order for the axes of ${show(x.shape)}`);
  if (String(perm) === axes) return x;
  if (x.node?.op === 'Transpose') {
    const first = x.node.attributes.perm as number[];
    return transpose(
      x.node.inputs[0] as Value,
      perm.map((axis) => first[axis] as number),
    );
  }
  const permute = <T>(items: T[]): T[] => perm.map((axis) => items[axis] as T);
  const shape = permute(x.shape);
  return emit(
    'Transpose',
    [x],
    { perm },
    { shape, elements: x.elements && view(x, shape, permute(stridesOf(x.shape))) },
  );
}

export function expand(x: Value, target: Value): Value {
  const shape = broadcastShapes([x.shape, dimsIn(target)]);
  if (isSameShape(shape, x.shape)) return x;
  const elements = x.elements && view(x, shape, broadcastStrides(x.shape, shape.length));
  return emit('Expand', [x, cast(target, 'int64')], {}, { shape, elements });
}

export function concat(all: Value[], given: number): Value {
  const first = all[0] ?? invalid('there is nothing to join');
  const axis = axisIn(first.shape.length, given);
  const shape = first.shape.map((dim, at) => all.map((part) => part.shape[at]).find(isKnown) ?? dim);
  const fits = ({ type, shape: own }: Value): boolean =>
    type === first.type &&
    own.length === shape.length &&
    own.every((dim, at) => at === axis || mayEqual(dim, shape[at]));
  const odd = all.find((part) => !fits(part));
  if (odd) invalid(`${first.type} ${show(first.shape)} cannot be joined with ${odd.type} ${show(odd.shape)}`);
  const parts = all.filter((part) => part.shape[axis] !== 0);
  if (parts.length < 2) return parts[0] ?? first;
  const lengths = parts.map((part) => part.shape[axis]);
  shape[axis] = lengths.every(isKnown) ? lengths.reduce((sum, length) => sum + length) : unknown();

  // One part of a shape that is computed must not hide the others.
  const isShape = first.type.startsWith('int') && shape.length === 1 && isKnown(shape[0]) && shape[0] <= SHAPE_SIZED;
  const elements = isShape ? parts.flatMap(dimsIn) : joinElements(parts, shape, axis);
  return emit('Concat', parts, { axis }, { shape, elements });
}

function joinElements(parts: Value[], shape: Dim[], axis: number): Dim[] | undefined {
  const result = roomFor((parts[0] as Value).type, shape, parts);
  const rows = product(shape.slice(0, axis)) as number;
  for (let row = 0, to = 0; result && to < result.length; row++) {
    for (const { elements = [] } of parts) {
      const width = elements.length / rows;
      for (let i = 0; i < width; i++) result[to++] = elements[row * width + i] as Dim;
    }
  }
  return result;
}

export function gather(x: Value, given: Value | number, along: number): Value {
  const indices = typeof given === 'number' ? scalar('int64', given) : cast(given, 'int64');
  const axis = axisIn(x.shape.length, along);
  const shape = x.shape.toSpliced(axis, 1, ...indices.shape);
  const length = x.shape[axis];
  if (!isConstant(indices) || !isKnown(length)) return emit('Gather', [x, indices], { axis }, { shape });
  const places = Float64Array.from(indices.elements, (index) => (index < 0 ? index + length : index));
  if (places.some((place) => place < 0 || place >= length)) invalid(`an index is outside ${show(x.shape)}`);
  const elements = roomFor(x.type, shape, [x]);
  const width = product(x.shape.slice(axis + 1)) as number;
  for (let row = 0, to = 0; elements && to < elements.length; row++) {
    for (const place of places)
      for (let i = 0; i < width; i++) elements[to++] = x.elements?.[(row * length + place) * width + i] as Dim;
  }
  return emit('Gather', [x, indices], { axis }, { shape, elements });
}

/** The lengths of some axes, as a list. */
export const lengthsOf = (x: Value, ...axes: number[]): Value => gather(shapeOf(x), integers(axes), 0);

/** Joins numbers and computed lengths into a shape. */
export function shapeFrom(...parts: (Value | number)[]): Value {
  return concat(
    parts.map((part) => (typeof part === 'number' ? integers([part]) : flat(cast(part, 'int64')))),
    0,
  );
}
