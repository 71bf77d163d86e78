import { axisIn, count, type Dim, isKnown, isSame, isSameShape, product, quotient, show, unknown } from './dims';
import { cast } from './elementwise';
import { invalid } from './problems';
import { dimsIn, emit, integers, type Value } from './value';

/** Gives `x` a shape that is known to fit. `otherwise` is for one that no constant pattern can say. */
function recast(x: Value, shape: Dim[], otherwise: (outline: Partial<Value>) => Value): Value {
  if (isSameShape(x.shape, shape)) return x;
  const outline = { shape, elements: x.elements };
  const pattern = shape.map((dim, axis) => (isKnown(dim) ? dim : isSame(dim, x.shape[axis]) ? 0 : -1));
  const isEmpty = shape.includes(0);
  if (isEmpty ? !shape.every(isKnown) : pattern.indexOf(-1) !== pattern.lastIndexOf(-1)) return otherwise(outline);
  return emit('Reshape', [x, integers(pattern)], isEmpty ? { allowzero: 1 } : {}, outline);
}

/** In the pattern, -1 takes what is left and, with `zeroCopies`, 0 keeps that dimension. */
export function reshape(x: Value, given: Value | number[], zeroCopies = true): Value {
  const pattern = Array.isArray(given) ? integers(given) : cast(given, 'int64');
  const wanted = dimsIn(pattern);
  const misfit = (): never => invalid(`${show(x.shape)} cannot be reshaped to ${show(wanted)}`);
  const shape = wanted.map((dim, axis) => (dim === 0 && zeroCopies ? (x.shape[axis] ?? misfit()) : dim));
  const [size, open] = [product(x.shape), shape.indexOf(-1)];
  if (open >= 0) {
    const rest = product(shape.toSpliced(open, 1));
    shape[open] = quotient(size, rest) ?? (isKnown(size) && isKnown(rest) ? misfit() : unknown());
  }
  const made = product(shape);
  if (isKnown(size) && isKnown(made) && size !== made) misfit();
  if (!isKnown(made) && x.elements) return emit('Reshape', [x, pattern], { allowzero: Number(!zeroCopies) }, { shape });
  return recast(x, shape, (outline) => emit('Reshape', [x, pattern], { allowzero: Number(!zeroCopies) }, outline));
}

export function squeeze(x: Value, given: number[]): Value {
  const axes = [...new Set(given.map((axis) => axisIn(x.shape.length, axis)))];
  if (axes.some((axis) => isKnown(x.shape[axis]) && x.shape[axis] !== 1))
    invalid(`${show(x.shape)} cannot lose the axes ${axes}`);
  const shape = x.shape.filter((_, axis) => !axes.includes(axis));
  return recast(x, shape, (outline) => emit('Squeeze', [x, integers(axes)], {}, outline));
}

export function unsqueeze(x: Value, given: number[]): Value {
  const rank = x.shape.length + new Set(given).size;
  const axes = [...new Set(given.map((axis) => axisIn(rank, axis)))];
  const rest = [...x.shape];
  const shape = count(rank).map((axis) => (axes.includes(axis) ? 1 : (rest.shift() ?? invalid('an axis is repeated'))));
  return recast(x, shape, (outline) => emit('Unsqueeze', [x, integers(axes)], {}, outline));
}

export const flat = (x: Value): Value => reshape(x, [-1]);

export function shapeOf(x: Value): Value {
  return emit('Shape', [x], {}, { type: 'int64', shape: [x.shape.length], elements: x.shape });
}
