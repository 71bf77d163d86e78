// The register tile at the heart of every matrix product, in floats and in integers alike.
//
// A tile is a few pixels by a block of eight output channels, so two vectors of sums a pixel. A step
// loads two vectors of weights, then spreads one 32-bit word of each pixel over a vector and adds its
// products to that pixel's sums. The word is one float, two int16s or four bytes. Five or six pixels
// fill x86's sixteen registers, and keep both of its multipliers busy.
import { type Code, type Int, i16x8, type Local, times, v128 } from '../wasm/code';
import type { Dot } from '../wasm/target';
import type { Context } from './kernel';

/** The bytes of weights that a step reads. For int16 activations they are widened as they are loaded. */
const stepBytes = (dot?: Dot): number => (dot?.activations === 'int16' ? 16 : 32);

export interface Tile {
  /** Calls `write` for each vector of sums, with its pixel and its first lane in the block. */
  each(write: (sum: Local, pixel: number, lane: number) => Code): Code;
  /** Sets every pixel's sums to the same two vectors. */
  start(initial: (lane: number) => Code): Code;
  /** So many steps, which move `weights` on. `wordsOf` gives a pixel's address, and an offset from it. */
  steps(count: number, weights: Local, wordsOf: (pixel: number) => [Int, number]): Code;
}

export function tileOf({ vector, multiplyAdd, words }: Context, pixels: number, dot?: Dot): Tile {
  const pair = (): Local[] => [vector(), vector()];
  const [sums, loaded, word] = [times(pixels, pair), pair(), vector()];
  const bytes = stepBytes(dot);
  const loadWeights = bytes === 16 ? i16x8.loadInt8 : v128.load;
  const ones = vector();
  const add = (weight: Code, sum: Code): Code =>
    dot ? dot.accumulate(weight, word, sum, ones) : multiplyAdd(word, weight, sum);
  const products = sums.map((own) => own.map((sum, half) => sum.set(add(loaded[half] as Local, sum))));
  const each: Tile['each'] = (write) => sums.map((own, pixel) => own.map((sum, half) => write(sum, pixel, half * 4)));

  return {
    each,
    start: (initial) => [
      dot ? ones.set(words(...times(4, () => 0x0001_0001))) : [],
      loaded.map((vector, half) => vector.set(initial(half * 4))),
      each((sum, _, lane) => sum.set(loaded[lane / 4] as Local)),
    ],
    steps: (count, weights, wordsOf) => [
      times(count, (step) => [
        loaded.map((vector, half) => vector.set(loadWeights(weights, (step + half / 2) * bytes))),
        products.map((code, pixel) => {
          const [address, offset] = wordsOf(pixel);
          return [word.set(v128.loadSplat(address, offset + step * 4)), code];
        }),
      ]),
      weights.increase(count * bytes),
    ],
  };
}
