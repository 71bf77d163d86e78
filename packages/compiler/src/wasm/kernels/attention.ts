// Attention for one head of one item, with no matrix of scores in memory.
//
// A task first packs the head's keys and values in its scratch memory, with the kernels of heads.ts. It then
// takes five queries at a time: their scores against each block of eight keys, the softmax of those five rows, and their
// products with the values. The rows lie block by block, so the second product finds each weight at a fixed offset.
//
// Keys at the end that the mask rules out, as padding or a causal mask does, are left out of both products.

import { FILL } from '../../program/kernels';
import { type Code, i32, i32x4, type Local, repeat, several, times, v128, when, whileTrue } from '../assembler/code';
import type { Target } from '../emit/target';
import { type AttentionLayer, BLOCK, QUERIES, roundUp } from '../layers';
import { curvesOf } from './curves';
import { addRows, BLOCK_BYTES, inBlocks, storeSome, tokenAddress } from './heads';
import { assembleKernel, type Context, type KernelCode, rowAddress } from './kernel';
import { acrossLanes } from './pixels';
import { tileOf } from './product';

/** A key whose mask is this far below the first key's has a weight of exactly 0, unless its score is as far above. */
const RULED_OUT = 9000;

/** The number of keys is the call's `lastBlock`. */
function scratchOf({ scratch, lastBlock: keys }: Context, { heads: [, { depth }, values] }: AttentionLayer) {
  const after = (...depths: number[]): Code[] =>
    i32.add(scratch, ...depths.map((each) => i32.mul(inBlocks(keys), roundUp(each, BLOCK) * 4)));
  return { keys, padded: inBlocks(keys), packedValues: after(depth), scores: after(depth, values.depth) };
}

/** Sets `end` past the last key that the masks of these queries do not all rule out. */
function findEnd({ int, vector, all, other }: Context, rows: Local[], keys: Local, end: Local): Code {
  const [key, limit] = [int(), vector()];
  const isRuledOut = (row: Local): Code =>
    i32x4.first(v128.less(v128.loadSplat(i32.add(row, i32.mul(key, 4), -4)), limit));
  const scan = (row: Local): Code => [
    [key.set(keys), limit.set(v128.sub(v128.loadSplat(row), all(RULED_OUT)))],
    whileTrue(i32.and(i32.less(end, key), isRuledOut(row)), key.increase(-1)),
    end.set(key),
  ];
  return [end.set(1), scan(rows[0] as Local), when(other.row, rows.slice(1).map(scan))];
}

/** The input is the head's queries, and `other` its mask. The share is a range of queries. */
export function attendKernel(layer: AttentionLayer, target: Target): KernelCode {
  const [{ depth }, , values] = layer.heads;
  const isMasked = layer.rest.length > 2;
  return assembleKernel(target, (context) => {
    const { int, vector, all, multiplyAdd, scratch, first, last, input, other, output } = context;
    const layout = scratchOf(context, layer);
    const [query, token, key, end, offset, weights, scores, at] = several(8, int);
    const [from, masks, to] = times(3, () => times(QUERIES, int)) as [Local[], Local[], Local[]];
    const [tile, { exp }, value] = [tileOf(context, QUERIES), curvesOf(context), vector()];
    const [peaks, totals] = [times(QUERIES, vector), times(QUERIES, vector)];
    const forBlocks = (body: Code): Code => [
      at.set(scores),
      repeat(key, 0, end, BLOCK, [body, at.increase(QUERIES * BLOCK_BYTES)]),
    ];
    const forScores = (body: (row: number, offset: number) => Code): Code =>
      forBlocks(times(QUERIES, (row) => [0, 16].map((half) => body(row, row * BLOCK_BYTES + half))));

    function score(sum: Local, row: number, lane: number): Code {
      if (!isMasked) return v128.mul(sum, all(layer.scale));
      return [
        value.set(v128.load(i32.add(masks[row] as Local, i32.mul(key, 4)), lane * 4)),
        multiplyAdd(layer.fills ? v128.and(sum, v128.less(all(FILL), value)) : sum, all(layer.scale), value),
      ];
    }
    const multiplyKeys = [
      weights.set(scratch),
      forBlocks([
        tile.start(() => v128.zero),
        addRows(tile, from, depth, weights, offset),
        tile.each((sum, row, lane) => v128.store(at, row * BLOCK_BYTES + lane * 4, score(sum, row, lane))),
      ]),
      // The last block may go past the last key.
      [offset.set(end), at.increase(-QUERIES * BLOCK_BYTES)],
      whileTrue(i32.less(offset, key), [
        times(QUERIES, (row) =>
          v128.storeLane(i32.add(at, i32.mul(i32.and(offset, BLOCK - 1), 4)), row * BLOCK_BYTES, all(-Infinity)),
        ),
        offset.increase(1),
      ]),
    ];
    const softmax = [
      [peaks.map((peak) => peak.set(all(-Infinity))), totals.map((total) => total.set(v128.zero))],
      forScores((row, place) => (peaks[row] as Local).set(v128.max(peaks[row] as Local, v128.load(at, place)))),
      peaks.map((peak) => acrossLanes(peak, v128.max)),
      forScores((row, place) => [
        [value.set(v128.sub(v128.load(at, place), peaks[row] as Local)), value.set(exp(value))],
        [v128.store(at, place, value), (totals[row] as Local).set(v128.add(totals[row] as Local, value))],
      ]),
      totals.map((total) => [acrossLanes(total, v128.add), total.set(v128.div(all(1), total))]),
    ];

    /** `width` channels of the result, `offset` bytes into the head. */
    const multiplyValues = (width: number): Code => [
      weights.set(i32.add(layout.packedValues, i32.mul(offset, layout.padded))),
      tile.start(() => v128.zero),
      forBlocks(tile.steps(BLOCK, weights, (row) => [at, row * BLOCK_BYTES])),
      tile.each((sum, row, lane) => {
        const [total, address] = [totals[row] as Local, i32.add(to[row] as Local, offset)];
        return [
          sum.set(v128.mul(sum, total)),
          layer.zerosNaN ? sum.set(v128.select(v128.zero, sum, v128.notEqual(total, total))) : [],
          storeSome(address, lane, sum, width),
        ];
      }),
    ];
    const [wholeBytes, spare] = [(values.depth & -BLOCK) * 4, values.depth % BLOCK];
    const attend = [
      scores.set(layout.scores),
      repeat(query, first, last, QUERIES, [
        // Past the end of its share, a tile repeats the last query.
        times(QUERIES, (row) => [
          token.set(i32.min(i32.add(query, row), i32.sub(last, 1))),
          (from[row] as Local).set(tokenAddress(input, layer.input, token)),
          (masks[row] as Local).set(rowAddress(other, 0, token)),
          (to[row] as Local).set(tokenAddress(output, layer.output, token)),
        ]),
        isMasked ? findEnd(context, masks, layout.keys, end) : end.set(layout.keys),
        multiplyKeys,
        softmax,
        wholeBytes > 0 ? repeat(offset, 0, wholeBytes, BLOCK_BYTES, multiplyValues(BLOCK)) : [],
        spare > 0 ? [offset.set(wholeBytes), multiplyValues(spare)] : [],
      ]),
    ];
    // A sum over no keys is 0.
    const clear = repeat(query, first, last, 1, [
      at.set(tokenAddress(output, layer.output, query)),
      repeat(offset, 0, values.depth * 4, 4, v128.storeLane(i32.add(at, offset), 0, v128.zero)),
    ]);
    return when(layout.keys, attend, clear);
  });
}
