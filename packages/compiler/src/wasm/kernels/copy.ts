// Copying, a vector at a time: for slices, shuffles, joins, padding and upsampling, and for the arithmetic that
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

/** Channels of `input`, which go to `to` and on. */
export interface Part {
  input: StoredMap;
  picks: number[];
  to: number;
}

export function partsOf({ input, rest = [], picks }: CopyLayer): Part[] {
  return [input, ...rest].map((map, index) => ({
    input: map,
    picks: picks[index] as number[],
    to: picks.slice(0, index).reduce((total, { length }) => total + length, 0),
  }));
}

/** Any four channels, from as few loads as cover them. */
function gather(read: (channel: number) => Code, picks: number[]): Code {
  let [result, placed]: [Code | undefined, number[]] = [undefined, []];
  for (const start of picks.toSorted((a, b) => a - b)) {
    if (placed.includes(start)) continue;
    const isHere = (pick = -1): boolean => pick >= start && pick < start + 4;
    const lanes = times(4, (lane) => (isHere(picks[lane]) ? 4 + (picks[lane] as number) - start : lane));
    [result, placed] = [v128.shuffle(result ?? v128.zero, read(start), lanes), [...placed, ...picks.filter(isHere)]];
  }
  return result as Code;
}

export function copyKernel(layer: CopyLayer, part: Part, target: Target): KernelCode {
  return assembleKernel(target, (context) => writeCopy(layer, part, context));
}

function writeCopy(layer: CopyLayer, part: Part, context: Context): Code {
  const { int, vector, input, other, output } = context;
  const { factor, pads, isBroadcast, output: map } = layer;
  const finish = epilogue(context, layer);
  const [x, sourceX, sourceY, row, otherRow, from, second, to, channel] = several(9, int);
  const [value, y] = [vector(), int()];

  const { picks } = part;
  const read = (at: Int, channel: number): Code =>
    load(context, part.input, channelAddress(part.input, from, at), channel);
  const move = (at: Int, loaded: Code): Code => [
    value.set(loaded),
    finish(value, { to, other: second, channel: at, lane: part.to }),
  ];
  // A run of channels is a loop. Whatever is left is unrolled.
  const start = picks[0] as number;
  const looped = picks.every((pick, index) => pick === start + index) ? picks.length & ~3 : 0;
  const place = i32.add(
    i32.mul(i32.rem(i32.sub(y, pads[0]), factor[0]), factor[1]),
    i32.rem(i32.sub(x, pads[1]), factor[1]),
  );
  const copyPixel = [
    from.set(i32.add(row, i32.mul(sourceX, pixelBytes(part.input)))),
    layer.spreads ? from.set(channelAddress(part.input, from, i32.mul(place, picks.length))) : [],
    looped > 0 ? repeat(channel, 0, looped, 4, move(channel, read(channel, start))) : [],
    times(Math.ceil((picks.length - looped) / 4), (index) => {
      const at = looped + 4 * index;
      return move(
        at,
        gather((pick) => read(0, pick), picks.slice(at, at + 4)),
      );
    }),
  ];
  // The first part clears what no part writes.
  const written = layer.picks.flat().length;
  const cleared = part.to > 0 ? map.lanes : isPadded(pads) ? 0 : written & ~3;
  const clearedBytes = (map.lanes - cleared) * elementBytes(map);
  const repeated = (position: Int, length: Int): Int =>
    isBroadcast ? i32.min(position, i32.sub(length, 1)) : position;
  // Unsigned, a position before the map's start is far past its end.
  const source = (axis: 0 | 1, position: Int, length: Int): Code[] =>
    i32.div(i32.sub(repeated(position, length), pads[axis]), factor[axis]);
  const isInside = i32.and(i32.below(sourceY, input.height), i32.below(sourceX, input.width));

  return forRows(context, (image, line) => [
    y.set(line),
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
