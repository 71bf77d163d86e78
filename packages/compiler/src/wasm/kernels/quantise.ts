// Dynamic quantisation, in two phases. Each task of the first leaves the range of its rows in a slot of its own. Each
// task of the second combines the slots, and rounds its rows. The layers that follow read the grid that they chose.

import { type Code, type Int, i32, i32x4, type Local, repeat, several, times, v128, when } from '../assembler/code';
import type { Target } from '../emit/target';
import { GRID, MOST_RANGES, type QuantiseLayer } from '../layers';
import { assembleKernel, type Context, channelAddress, type KernelCode } from './kernel';
import { acrossLanes, forPixels, forVectors } from './pixels';
import { load, ROUNDER, store } from './storage';

/** The two kernels share their data: the grid, and then the slots. */
const SLOT_BYTES = 32;
export const QUANTISE_BYTES = GRID.bytes + MOST_RANGES * SLOT_BYTES;

const slotAt = (shared: Int, index: Int): Code[] => i32.add(shared, GRID.bytes, i32.mul(index, SLOT_BYTES));

function reader(context: Context, { input }: QuantiseLayer, from: Local) {
  return (channel: Int): Code => load(context, input, channelAddress(input, from, channel), 0);
}

/** `firstBlock` is the call's slot. A range always includes 0. */
export function rangeKernel(layer: QuantiseLayer, target: Target): KernelCode {
  const write = (context: Context): Code => {
    const [value, least, most] = several(3, context.vector);
    return [
      forPixels(context, layer, ({ from }) =>
        forVectors(context, layer.input.channels, (channel, orElse) => [
          value.set(orElse(reader(context, layer, from)(channel), 0)),
          [least.set(v128.min(least, value)), most.set(v128.max(most, value))],
        ]),
      ),
      [least, most].map((each, index) => v128.store(slotAt(context.data, context.firstBlock), index * 16, each)),
    ];
  };
  return assembleKernel(target, write, QUANTISE_BYTES);
}

/** `lastBlock` is the number of slots, and `shared` the address of the range kernel's data. */
export function roundKernel(layer: QuantiseLayer, shared: number, target: Target): KernelCode {
  const { output: map } = layer;
  return assembleKernel(target, (context) => {
    const { int, vector, all, words, first, lastBlock } = context;
    const [grid, slot] = several(2, int);
    const [value, least, most, scale, zero, shift] = several(6, vector);
    const { type } = map.integers ?? {};
    const nearest = (x: Code): Code => v128.add(v128.div(x, scale), all(ROUNDER));
    const chooseGrid = [
      repeat(slot, slotAt(grid, 0), slotAt(grid, lastBlock), SLOT_BYTES, [
        least.set(v128.min(least, v128.load(slot))),
        most.set(v128.max(most, v128.load(slot, 16))),
      ]),
      [acrossLanes(least, v128.min), acrossLanes(most, v128.max)],
      scale.set(v128.select(v128.div(v128.sub(most, least), all(255)), all(1), v128.notEqual(most, least))),
      zero.set(v128.sub(nearest(v128.neg(least)), all(ROUNDER))),
      [least.set(v128.sub(all(ROUNDER), zero)), most.set(v128.add(least, all(255)))],
      // What is stored for 0.
      shift.set(type === 'int16' ? v128.zero : v128.sub(zero, all(type === 'int8' ? 128 : 0))),
    ];
    const publish = [
      v128.store(grid, GRID.scale, scale),
      v128.store(grid, GRID.zero, i32x4.fromFloats(shift)),
      v128.store(grid, GRID.zeroBytes, v128.swizzle(i32x4.fromFloats(shift), v128.zero)),
    ];
    return [
      grid.set(i32x4.first(words(...times(4, () => shared)))),
      chooseGrid,
      when(i32.equal(first, 0), publish),
      forPixels(context, layer, ({ from, to }) =>
        forVectors(context, map.channels, (channel) => [
          value.set(v128.min(v128.max(nearest(reader(context, layer, from)(channel)), least), most)),
          value.set(type ? v128.add(value, shift) : v128.mul(v128.sub(value, all(ROUNDER)), scale)),
          store(context, map, channelAddress(map, to, channel), 0, value),
        ]),
      ),
    ];
  });
}
