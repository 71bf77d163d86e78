import { axisIn, type Dim, isKnown, isSameShape, unknown } from './dims';
import { cast } from './elementwise';
import { shapeFrom, view } from './move';
import { invalid } from './problems';
import { stridesOf } from './strides';
import { dimsIn, emit, integers, roomFor, type Value } from './value';

/** As in Python. A bound that is left out is that end of the axis. */
export interface Cut {
  axis: number;
  start?: Value | number;
  end?: Value | number;
  step?: number;
}

/** ONNX Runtime takes the largest numbers as "no bound", whatever the direction. */
const FAR = 2 ** 31 - 2;

const boundOf = (bound: Value | number): Dim => (typeof bound === 'number' ? bound : (dimsIn(bound)[0] as Dim));

export function slice(x: Value, given: Cut[]): Value {
  const shape = [...x.shape];
  const strides = x.elements ? stridesOf(x.shape) : [];
  let offset = 0;
  const cuts = given.flatMap(({ step = 1, start = step > 0 ? 0 : FAR, end = step > 0 ? FAR : -FAR, ...cut }) => {
    if (!step) invalid('a slice has a step of 0');
    const axis = axisIn(shape.length, cut.axis);
    const [length, from, to] = [shape[axis], boundOf(start), boundOf(end)];
    if (from === 0 && step === 1 && isKnown(to) && to >= (isKnown(length) ? length : FAR)) return [];
    const near = (bound: Value | number, dim: Dim) => (isKnown(dim) ? Math.max(-FAR, Math.min(FAR, dim)) : bound);
    shape[axis] = unknown();
    if (isKnown(length) && isKnown(from) && isKnown(to)) {
      const [least, most] = step > 0 ? [0, length] : [-1, length - 1];
      const place = (bound: number): number => Math.max(least, Math.min(most, bound < 0 ? bound + length : bound));
      shape[axis] = Math.max(0, Math.ceil((place(to) - place(from)) / step));
      offset += place(from) * (strides[axis] ?? 0);
      strides[axis] = (strides[axis] ?? 0) * step;
    }
    return { axis, step, start: near(start, from), end: near(end, to) };
  });
  if (cuts.length === 0 || (isSameShape(shape, x.shape) && cuts.every(({ step }) => step > 0))) return x;
  const columns = (['start', 'end', 'axis', 'step'] as const).map((key) => shapeFrom(...cuts.map((cut) => cut[key])));
  return emit('Slice', [x, ...columns], {}, { shape, elements: x.elements && view(x, shape, strides, offset) });
}

/** Cuts an axis into parts of these lengths. */
export function split(x: Value, axis: number, lengths: number[]): Value[] {
  let end = 0;
  return lengths.map((length) => {
    end += length;
    return slice(x, [{ axis, start: end - length, end }]);
  });
}

/** Takes scalars of one type. */
export function range(start: Value, stop: Value, step: Value): Value {
  const [from, to, by] = [start, stop, step].map(boundOf) as [Dim, Dim, Dim];
  if (by === 0) invalid('a range has a step of 0');
  const counted = from === 0 && by === 1 && start.type.startsWith('int') ? to : unknown();
  const length = isKnown(from) && isKnown(to) && isKnown(by) ? Math.max(0, Math.ceil((to - from) / by)) : counted;
  const elements = roomFor(start.type, [length], [start, stop, step]);
  if (elements) for (let i = 0; i < elements.length; i++) elements[i] = (from as number) + i * (by as number);
  return emit('Range', [start, stop, step], {}, { shape: [length], elements });
}

/** `pads` has what goes before each axis, then what goes after. A negative number cuts. */
export function pad(x: Value, pads: Value | number[], filler?: Value, mode = 'constant'): Value {
  const amounts = Array.isArray(pads) ? integers(pads) : cast(pads, 'int64');
  const [dims, rank] = [dimsIn(amounts), x.shape.length];
  if (dims.length !== 2 * rank) invalid(`${dims.length} pads do not suit ${rank} dimensions`);
  if (dims.every((dim) => dim === 0)) return x;
  const shape = x.shape.map((length, axis) => {
    const [before, after] = [dims[axis], dims[rank + axis]];
    if (before === 0 && after === 0) return length;
    return isKnown(length) && isKnown(before) && isKnown(after) ? before + length + after : unknown();
  });
  return emit('Pad', filler ? [x, amounts, filler] : [x, amounts], { mode }, { shape });
}
