// Operators that pad or repeat a tensor, or cut it into blocks.
import { sizeOf } from '@inferloom/core';
import { invalid } from '../errors';
import { allocateNumbers } from '../tensor/cast';
import { clamp } from '../tensor/map';
import { contiguous, copyInto, gather } from '../tensor/move';
import { sliced, stridesOf, transposed, type View } from '../tensor/view';
import { axisIn, count, type Dim, isKnown, product, quotient, show, total, unknown } from './dims';
import { dimsIn, knownList } from './operands';
import type { Inputs, Operand, Operator, Operators } from './operator';

/** What is added before and after each axis. */
function marginsOf([{ shape }, given, , listed]: Inputs<Operand>, attribute?: number[]): [Dim, Dim][] {
  const axes = knownList(listed)?.map((axis) => axisIn(shape.length, axis)) ?? count(shape.length);
  const pads = attribute ?? dimsIn(given, 2 * axes.length);
  if (pads.length !== 2 * axes.length) invalid(`${pads.length} pads do not suit ${axes.length} dimensions`);
  return shape.map((_, axis) => {
    const at = axes.indexOf(axis);
    return at < 0 ? [0, 0] : ([pads[at], pads[at + axes.length]] as [Dim, Dim]);
  });
}

const wrap = (index: number, length: number): number => index - Math.floor(index / length) * length;

/** The element that stands for an index outside an axis. */
const BORDERS: Record<string, (index: number, length: number) => number> = {
  edge: (index, length) => clamp(index, 0, length - 1),
  reflect: (index, length) => length - 1 - Math.abs(wrap(index, 2 * length - 2 || 1) - (length - 1)),
  wrap,
};

const pad: Operator<{ pads: number[]; mode: string; value: number }> = {
  supports: ({ attributes: { mode = 'constant' } }) => mode === 'constant' || Object.hasOwn(BORDERS, mode),
  infer: (inputs, { attributes }) => ({
    shape: marginsOf(inputs, attributes.pads).map((margins, axis) => {
      const [length, added] = [inputs[0].shape[axis] as Dim, margins.filter((amount) => amount !== 0)];
      const padded = added.length === 0 ? length : total([length, ...added]);
      return isKnown(padded) && padded < 0
        ? invalid(`${show(inputs[0].shape)} is cropped to less than nothing`)
        : padded;
    }),
  }),
  evaluate(inputs, { attributes: { pads, mode = 'constant', value = 0 } }, { type, shape }) {
    const [x, , filler] = inputs;
    const margins = marginsOf(inputs, pads) as [number, number][];
    // Negative margins crop, before anything is added.
    const kept = margins.reduce<View>((view, [before, after], axis) => {
      const length = (x.shape[axis] as number) + Math.min(before, 0) + Math.min(after, 0);
      return sliced(view, { axis, start: Math.max(-before, 0), length: Math.max(length, 0) });
    }, x);
    const starts = margins.map(([before]) => Math.max(before, 0));
    const border = BORDERS[mode];
    if (border && sizeOf(shape) > 0) {
      if (kept.shape.includes(0)) invalid(`${show(kept.shape)} has no element to pad with`);
      return starts.reduce((view, start, axis) => {
        const [from, to] = [view.shape[axis] as number, shape[axis] as number];
        return from === to
          ? view
          : gather(
              view,
              axis,
              count(to, -start).map((index) => border(index, from)),
            );
      }, kept);
    }
    const result = {
      shape,
      data: allocateNumbers(type, sizeOf(shape)).fill((filler && contiguous(filler)[0]) ?? value),
    };
    const place = (view: View, start: number, axis: number): View =>
      sliced(view, { axis, start, length: kept.shape[axis] as number });
    copyInto(starts.reduce(place, result), kept);
    return result;
  },
};

const tile: Operator = {
  moves: 1,
  infer([{ shape }, given]) {
    const repeats = dimsIn(given, shape.length);
    if (repeats.length !== shape.length || repeats.some((times) => isKnown(times) && times < 0))
      invalid(`${show(shape)} cannot be repeated by ${show(repeats)}`);
    return { shape: shape.map((length, axis) => product([length, repeats[axis] as Dim])) };
  },
  evaluate([x, given], _, { shape }) {
    const lengths = dimsIn(given).flatMap((times, axis) => [times, x.shape[axis]]) as number[];
    const strides = stridesOf(x).flatMap((stride) => [0, stride]);
    return { shape, data: contiguous({ data: x.data, offset: x.offset, shape: lengths, strides }) };
  },
};

/** Moves square blocks of pixels to or from the channels of [N,C,H,W]. */
const blocks = (isToDepth: boolean): Operator<{ blocksize: number; mode: string }> => ({
  moves: 1,
  infer([{ shape }], { attributes: { blocksize = 0 } }) {
    const fail = (): never => invalid(`${show(shape)} cannot be cut into blocks of ${blocksize}`);
    if (shape.length !== 4 || !(blocksize >= 1)) fail();
    return {
      shape: shape.map((length, axis) => {
        const factor = [1, blocksize ** 2][axis] ?? blocksize;
        if ((axis === 1) === isToDepth) return product([length, factor]);
        return quotient(length, factor) ?? (isKnown(length) ? fail() : unknown());
      }),
    };
  },
  evaluate([x], { attributes: { blocksize: side = 1, mode } }, { shape }) {
    const [batch = 0, channels = 0, height = 0, width = 0] = isToDepth ? x.shape : shape;
    const spread = [batch, channels, height / side, side, width / side, side];
    // The axes of `spread`, as they lie when the blocks are in the channels.
    const order = mode === 'CRD' ? [0, 1, 3, 5, 2, 4] : [0, 3, 5, 1, 2, 4];
    const source = { shape: isToDepth ? spread : order.map((axis) => spread[axis] as number), data: contiguous(x) };
    return {
      shape,
      data: contiguous(transposed(source, isToDepth ? order : count(6).map((axis) => order.indexOf(axis)))),
    };
  },
});

export const SPATIAL: Operators = { Pad: pad, Tile: tile, SpaceToDepth: blocks(true), DepthToSpace: blocks(false) };
