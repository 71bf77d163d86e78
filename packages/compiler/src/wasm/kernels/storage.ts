// Four channels of a map to a vector of floats and back, however the map is stored.

import type { Rounding } from '../../program/kernels';
import { type Code, type Int, i16x8, i32x4, type Local, times, v128 } from '../assembler/code';
import { elementBytes, GRID, type StoredMap } from '../layers';
import type { Context } from './kernel';

/** Adding this rounds a float to a whole number, half to even, and leaves that number in the low bits. */
export const ROUNDER = 1.5 * 2 ** 23;
const ROUNDER_BITS = 0x4b40_0000;

/** `element` counts on from the address. */
export function load({ all, multiplyAdd }: Context, map: StoredMap, address: Int, element: number): Code {
  const offset = element * elementBytes(map);
  if (!map.integers) return v128.load(address, offset);
  const { type, scale, zero } = map.integers;
  const integers =
    type === 'int16'
      ? i32x4.loadShorts(address, offset)
      : i32x4.fromShorts((type === 'int8' ? i16x8.loadInt8 : i16x8.loadUint8)(address, offset));
  return multiplyAdd(v128.fromInts(integers), all(scale), all(-zero * scale));
}

/** The whole number of steps nearest to `x`, plus the rounder. */
export function steps({ all, multiplyAdd }: Context, { scale, least, most }: Rounding, x: Code): Code {
  return v128.min(v128.max(multiplyAdd(x, all(1 / scale), all(ROUNDER)), all(ROUNDER + least)), all(ROUNDER + most));
}

/** For a map of integers, `value` holds what `steps` gives, and is overwritten. */
export function store({ words }: Context, map: StoredMap, address: Int, element: number, value: Local): Code {
  const offset = element * elementBytes(map);
  if (!map.integers) {
    if (map.lanes >= 4) return v128.store(address, offset, value);
    return times(map.lanes, (lane) => v128.storeLane(address, offset + lane * 4, value, lane));
  }
  const { type, zero } = map.integers;
  return [
    value.set(i32x4.sub(value, words(...times(4, () => ROUNDER_BITS - zero)))),
    value.set(i16x8.narrow(value, value)),
    type === 'int16'
      ? v128.storeHalf(address, offset, value)
      : v128.storeLane(address, offset, (type === 'int8' ? i16x8.toInt8 : i16x8.toUint8)(value, value)),
  ];
}

/** The address is a constant and not code, so that layers which differ only in it share a function. */
export const fromGrid = ({ words }: Context, grid: number, offset: number): Code =>
  v128.load(i32x4.first(words(...times(4, () => grid))), offset);

/** Sixteen bytes of elements that stand for zero. */
export function zeros(context: Context, { integers }: StoredMap): Code {
  const { words } = context;
  if (integers?.grid) return fromGrid(context, integers.grid, GRID.zeroBytes);
  return integers ? words(...times(4, () => (integers.zero & 0xff) * 0x0101_0101)) : v128.zero;
}
