// Borders and strips. Memory is reused between maps, so a border is cleared whenever its map is written.
import { type Code, type Int, i32, repeat, several, v128, when } from '../assembler/code';
import type { Target } from '../emit/target';
import { pixelBytes, type StoredMap } from '../layers';
import { assembleKernel, type Context, type KernelCode } from './kernel';
import { zeros } from './storage';

/** Writes the map's zero over so many bytes, which are a multiple of `unit`. */
export function fill(context: Context, map: StoredMap, start: Int, bytes: Int, unit: number): Code {
  const [at, end] = several(2, context.int);
  const [width, store] = unit % 16 === 0 ? [16, v128.store] : [4, v128.storeLane];
  return [end.set(i32.add(start, bytes)), repeat(at, start, end, width, store(at, 0, zeros(context, map)))];
}

/** For rows of one image, which may lie above or below the map. */
export function borderKernel(map: StoredMap, target: Target): KernelCode {
  const side = map.border * pixelBytes(map);
  return assembleKernel(target, (context) => {
    const { int, first, last, output } = context;
    const [y, start] = several(2, int);
    const clear = (at: Int, bytes: Int): Code => fill(context, map, at, bytes, pixelBytes(map));
    const sides = [clear(start, side), clear(i32.add(start, output.row, -side), side)];
    return repeat(y, first, last, 1, [
      start.set(i32.add(output.at, i32.mul(y, output.row), -side)),
      when(i32.below(y, output.height), sides, clear(start, output.row)),
    ]);
  });
}

/** Moves `last` bytes from the input down to the output: cache lines, then words. */
export function slideKernel(target: Target): KernelCode {
  return assembleKernel(target, ({ int, last, input, output }) => {
    const [at, lines] = several(2, int);
    const [from, to] = [i32.add(input.at, at), i32.add(output.at, at)];
    const moveLine = [0, 16, 32, 48].map((offset) => v128.store(to, offset, v128.load(from, offset)));
    return [
      lines.set(i32.and(last, -64)),
      when(lines, repeat(at, 0, lines, 64, moveLine)),
      when(i32.less(lines, last), repeat(at, lines, last, 4, v128.storeLane(to, 0, v128.loadSplat(from)))),
    ];
  });
}
