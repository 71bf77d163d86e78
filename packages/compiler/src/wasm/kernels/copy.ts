// Copying, a vector at a time: for slices, joins, padding and upsampling, and for the arithmetic that
// no other layer could take into its epilogue.
//
// A join has a kernel for each part, and a task runs them in order. Where a part ends inside a vector
// it writes zeros, which the next part overwrites.

import { isPadded } from '../../program/buffers';
import { type Code, type Int, i32, repeat, several, times, v128, when } from '../assembler/code';
import type { Target } from '../emit/target';
import { type CopyLayer, elementBytes, pixelBytes, type StoredMap } from '../layers';
import { fill } from './border';
import { epilogue } from './epilogue';
import { assembleKernel, type Context, channelAddress, forRows, type KernelCode, rowAddress } from './kernel';
import { load } from './storage';

/** `count` channels of `input`, from `from` on, which go to `to`. */
export interface Part {
  input: StoredMap;
  from: number;
  to: number;
  count: number;
}

export function partsOf({ input, from, count, rest }: CopyLayer): Part[] {
  const parts = [{ input, from, to: 0, count }];
  for (const map of rest) {
    const before = parts.at(-1) as Part;
    parts.push({ input: map, from: 0, to: before.to + before.count, count: map.channels });
  }
  return parts;
}

export function copyKernel(layer: CopyLayer, part: Part, target: Target): KernelCode {
  return assembleKernel(target, (context) => writeCopy(layer, part, context));
}

function writeCopy(layer: CopyLayer, part: Part, context: Context): Code {
  const { int, vector, words, input, other, output } = context;
  const { factor, pads, isBroadcast, output: map } = layer;
  const finish = epilogue(context, layer);
  const [x, sourceX, sourceY, row, otherRow, from, second, to, channel] = several(9, int);
  const value = vector();

  const move = (at: Int, mask?: Code): Code => {
    const loaded = load(context, part.input, channelAddress(part.input, from, at), part.from);
    return [
      value.set(mask ? v128.and(loaded, mask) : loaded),
      finish(value, { to, other: second, channel: at, lane: part.to }),
    ];
  };
  const whole = part.count & ~3;
  const copyPixel = [
    from.set(i32.add(row, i32.mul(sourceX, pixelBytes(part.input)))),
    whole > 0 ? repeat(channel, 0, whole, 4, move(channel)) : [],
    whole < part.count ? move(whole, words(...times(4, (lane) => (whole + lane < part.count ? -1 : 0)))) : [],
  ];
  // The first part clears what no part writes.
  const written = partsOf(layer).reduce((total, { count }) => total + count, 0);
  const cleared = part.to > 0 ? map.lanes : isPadded(pads) ? 0 : written & ~3;
  const clearedBytes = (map.lanes - cleared) * elementBytes(map);
  const repeated = (position: Int, length: Int): Int =>
    isBroadcast ? i32.min(position, i32.sub(length, 1)) : position;
  // Unsigned, a position before the map's start is far past its end.
  const source = (axis: 0 | 1, position: Int, length: Int): Code[] =>
    i32.div(i32.sub(repeated(position, length), pads[axis]), factor[axis]);
  const isInside = i32.and(i32.below(sourceY, input.height), i32.below(sourceX, input.width));

  return forRows(context, (image, y) => [
    sourceY.set(source(0, y, input.height)),
    row.set(rowAddress(input, image, sourceY)),
    otherRow.set(rowAddress(other, image, repeated(y, other.height))),
    to.set(rowAddress(output, image, y)),
    repeat(x, 0, output.width, 1, [
      sourceX.set(source(1, x, input.width)),
      layer.other ? second.set(i32.add(otherRow, i32.mul(repeated(x, other.width), pixelBytes(layer.other)))) : [],
      clearedBytes > 0 ? fill(context, map, channelAddress(map, to, cleared), clearedBytes, clearedBytes) : [],
      isPadded(pads) ? when(isInside, copyPixel) : copyPixel,
      to.increase(pixelBytes(map)),
    ]),
  ]);
}
