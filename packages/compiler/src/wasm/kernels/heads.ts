// Packs one head of one item as the weights of a matrix product, in blocks of eight outputs. The input is the head's
// first channel, the output is scratch memory, and `lastBlock` is the number of tokens.

import { type Code, type Int, i32, type Local, repeat, several, times, v128, when } from '../assembler/code';
import type { Placed } from '../call';
import type { Target } from '../emit/target';
import { BLOCK, pixelBytes, type StoredMap } from '../layers';
import { assembleKernel, type KernelCode, rowAddress } from './kernel';
import { type Tile, unrolledOf } from './product';

export const BLOCK_BYTES = BLOCK * 4;

export const inBlocks = (count: Int): Code[] => i32.and(i32.add(count, BLOCK - 1), -BLOCK);

export const tokenAddress = (placed: Placed<Local>, map: StoredMap, token: Int): Code[] =>
  i32.add(rowAddress(placed, 0, i32.div(token, placed.width)), i32.mul(i32.rem(token, placed.width), pixelBytes(map)));

/** Adds `depth` channels of the token at each address in `rows`, times the weights, to the tile. `offset` is overwritten. */
export function addRows(tile: Tile, rows: Local[], depth: number, weights: Local, offset: Local): Code {
  const unrolled = unrolledOf(depth);
  const steps = tile.steps(unrolled, weights, (row) => [i32.add(rows[row] as Local, offset), 0]);
  return repeat(offset, 0, depth * 4, unrolled * 4, steps);
}

/** Stores so many of a vector's lanes. The channels after them belong to another head, and so to another task. */
export const storeSome = (address: Int, lane: number, value: Local, width: number): Code =>
  lane + 4 <= width
    ? v128.store(address, lane * 4, value)
    : times(width - lane, (index) => v128.storeLane(address, (lane + index) * 4, value, index));

/** Each token is an output, as attention's keys are. The spare outputs of the last block may hold anything. */
export function tokensAsOutputs(map: StoredMap, depth: number, target: Target): KernelCode {
  return assembleKernel(target, ({ int, input, output, lastBlock: tokens }) => {
    const [token, from, to, offset] = several(4, int);
    return repeat(token, 0, tokens, 1, [
      from.set(tokenAddress(input, map, token)),
      to.set(i32.add(output.at, i32.mul(i32.and(token, -BLOCK), depth * 4), i32.mul(i32.and(token, BLOCK - 1), 4))),
      repeat(
        offset,
        0,
        depth * 4,
        4,
        v128.storeLane(i32.add(to, i32.mul(offset, BLOCK)), 0, v128.loadSplat(i32.add(from, offset))),
      ),
    ]);
  });
}

/** Each channel is an output, as in attention's values. Zeros pad the tokens to whole blocks. */
export function channelsAsOutputs(map: StoredMap, depth: number, target: Target): KernelCode {
  return assembleKernel(target, ({ int, input, output, lastBlock: tokens }) => {
    const [token, from, offset] = several(3, int);
    const to = i32.add(output.at, i32.mul(token, BLOCK_BYTES), i32.mul(offset, inBlocks(tokens)));
    const copy = (read: (half: number) => Code): Code =>
      repeat(
        offset,
        0,
        depth * 4,
        BLOCK_BYTES,
        [0, 16].map((half) => v128.store(to, half, read(half))),
      );
    const copyToken = [
      from.set(tokenAddress(input, map, token)),
      copy((half) => v128.load(i32.add(from, offset), half)),
    ];
    return repeat(
      token,
      0,
      inBlocks(tokens),
      1,
      when(
        i32.less(token, tokens),
        copyToken,
        copy(() => v128.zero),
      ),
    );
  });
}
