// The register tile inside every matrix product, in floats and in integers alike.
//
// A tile is a few pixels by a block of eight output channels, so two vectors of sums a pixel. A step
// loads two vectors of weights, then spreads one 32-bit word of each pixel over a vector and adds its
// products to that pixel's sums. The word is one float, two int16s or four bytes. Five or six pixels
// fill x86's sixteen registers, and keep both of its multipliers busy.

import { type Code, type Int, i16x8, type Local, times, v128 } from '../assembler/code';
import type { Dot } from '../emit/target';
import type { Context } from './kernel';

/** The bytes of weights that a step reads. For int16 activations they are widened as they are loaded. */
const stepBytes = (dot?: Dot): number => (dot?.activations === 'int16' ? 16 : 32);

type WordOf = (pixel: number, step: number) => Code;

export interface Tile {
  /** Calls `write` for each vector of sums, with its pixel and its first lane in the block. */
  each(write: (sum: Local, pixel: number, lane: number) => Code): Code;
  /** Sets every pixel's sums to the same two vectors. */
  start(initial: (lane: number) => Code): Code;
  /** So many steps, which move `weights` on. `wordsOf` gives a pixel's address, and an offset from it. */
  steps(count: number, weights: Local, wordsOf: (pixel: number) => [Int, number]): Code;
}

export function tileOf(
  { vector, multiplyAdd, words }: Context,
  pixels: number,
  dot?: Dot,
  sumsFitShorts = false,
): Tile {
  const pair = (): Local[] => [vector(), vector()];
  const [sums, loaded, word] = [times(pixels, pair), pair(), vector()];
  const bytes = stepBytes(dot);
  const loadWeights = bytes === 16 ? i16x8.loadInt8 : v128.load;
  const ones = vector();
  const add = (weight: Code, sum: Code): Code =>
    dot ? dot.accumulate(weight, word, sum, ones) : multiplyAdd(word, weight, sum);
  const products = sums.map((own) => own.map((sum, half) => sum.set(add(loaded[half] as Local, sum))));
  const each: Tile['each'] = (write) => sums.map((own, pixel) => own.map((sum, half) => write(sum, pixel, half * 4)));
  const [later, laterWord] = [pair(), vector()];
  const addTwo = sumsFitShorts ? dot?.accumulateTwo : undefined;

  function step(index: number, weights: Local, wordOf: WordOf): Code {
    return [
      loaded.map((vector, half) => vector.set(loadWeights(weights, (index + half / 2) * bytes))),
      products.map((code, pixel) => [word.set(wordOf(pixel, index)), code]),
    ];
  }

  function twoSteps(index: number, weights: Local, wordOf: WordOf): Code {
    const add = (sum: Local, half: number): Code =>
      sum.set(addTwo?.([loaded[half], later[half]] as Code[], [word, laterWord], sum, ones) as Code);
    return [
      [...loaded, ...later].map((vector, half) => vector.set(loadWeights(weights, (index + half / 2) * bytes))),
      sums.map((own, pixel) => [word.set(wordOf(pixel, index)), laterWord.set(wordOf(pixel, index + 1)), own.map(add)]),
    ];
  }

  return {
    each,
    start: (initial) => [
      dot ? ones.set(words(...times(4, () => 0x0001_0001))) : [],
      loaded.map((vector, half) => vector.set(initial(half * 4))),
      each((sum, _, lane) => sum.set(loaded[lane / 4] as Local)),
    ],
    steps(count, weights, wordsOf) {
      const wordOf: WordOf = (pixel, index) => {
        const [address, offset] = wordsOf(pixel);
        return v128.loadSplat(address, offset + index * 4);
      };
      return [
        addTwo && count % 2 === 0
          ? times(count / 2, (index) => twoSteps(2 * index, weights, wordOf))
          : times(count, (index) => step(index, weights, wordOf)),
        weights.increase(count * bytes),
      ];
    },
  };
}

/** How many of a loop's steps are written out at a time, so that none is left over. */
export const unrolledOf = (length: number): number => [8, 4, 2].find((steps) => length % steps === 0) ?? 1;
