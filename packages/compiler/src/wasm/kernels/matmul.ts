// The product of two maps, for one head of one item. A tile is five tokens of the first by eight outputs of the second,
// which kernels/heads.ts has packed in scratch memory. The share is a range of tokens.

import { type Code, i32, type Local, repeat, several, times, v128 } from '../assembler/code';
import type { Target } from '../emit/target';
import { BLOCK, type ProductLayer, QUERIES, roundUp } from '../layers';
import { addRows, BLOCK_BYTES, storeSome, tokenAddress } from './heads';
import { assembleKernel, type KernelCode } from './kernel';
import { tileOf } from './product';

export function productKernel(layer: ProductLayer, target: Target): KernelCode {
  const [{ depth }] = layer.heads;
  const outputs = layer.output.channels / layer.count;
  const blockBytes = (layer.isTransposed ? depth : roundUp(depth, BLOCK)) * BLOCK_BYTES;
  return assembleKernel(target, (context) => {
    const { int, scratch, first, last, input, output } = context;
    const [start, token, block, offset, weights] = several(5, int);
    const [from, to] = [times(QUERIES, int), times(QUERIES, int)];
    const tile = tileOf(context, QUERIES);
    const multiply = (width: number): Code => [
      weights.set(i32.add(scratch, i32.mul(block, blockBytes))),
      tile.start(() => v128.zero),
      addRows(tile, from, depth, weights, offset),
      tile.each((sum, row, lane) =>
        storeSome(i32.add(to[row] as Local, i32.mul(block, BLOCK_BYTES)), lane, sum, width),
      ),
    ];
    const whole = Math.floor(outputs / BLOCK);
    return repeat(start, first, last, QUERIES, [
      times(QUERIES, (row) => [
        token.set(i32.min(i32.add(start, row), i32.sub(last, 1))),
        (from[row] as Local).set(tokenAddress(input, layer.input, token)),
        (to[row] as Local).set(tokenAddress(output, layer.output, token)),
      ]),
      whole > 0 ? repeat(block, 0, whole, 1, multiply(BLOCK)) : [],
      outputs % BLOCK > 0 ? [block.set(whole), multiply(outputs % BLOCK)] : [],
    ]);
  });
}
