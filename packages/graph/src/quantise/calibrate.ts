import type { Tensor } from '@inferloom/core';

/** A value's bin is its sign, its exponent and the first bits of its fraction, so no range is needed beforehand. */
const BIN_BITS = 15;
const SHIFT = 32 - BIN_BITS;
const NEGATIVE = 1 << (BIN_BITS - 1);
/** Each end of the range is tried at so many fractions of the furthest value. */
const TRIALS = 100;

/** A value is (code − zero) × scale. */
export interface Grid {
  scale: number;
  zero: number;
}

const middleOf = (bin: number): number =>
  new Float32Array(Uint32Array.of((bin << SHIFT) | (1 << (SHIFT - 1))).buffer)[0] as number;

/** What one value of the graph has held, over all the samples. */
export class Observed {
  readonly #counts = new Float64Array(1 << BIN_BITS);
  #sums: Float64Array | undefined;
  #summed = 0;

  add({ shape, data }: Tensor<'float32'>): void {
    const [bits, counts] = [new Uint32Array(data.buffer, data.byteOffset, data.length), this.#counts];
    for (let i = 0; i < bits.length; i++) (counts[(bits[i] as number) >>> SHIFT] as number)++;

    const [items = 1, channels = 1] = shape;
    const area = data.length / items / channels;
    this.#sums ??= new Float64Array(channels);
    for (let plane = 0; plane < items * channels; plane++) {
      let sum = 0;
      for (let i = plane * area; i < (plane + 1) * area; i++) sum += data[i] as number;
      (this.#sums[plane % channels] as number) += sum;
    }
    this.#summed += items * area;
  }

  /** Of each channel, on axis 1. */
  get means(): Float64Array {
    return (this.#sums ?? new Float64Array()).map((sum) => sum / this.#summed);
  }

  /** The grid of codes from 0 to `top` with the least squared error: a narrower one rounds less, and clips more. */
  bestGrid(top: number): Grid {
    // Zero is always on the grid, and what is not finite can be on none.
    const bins = [...this.#counts.entries()]
      .filter(([bin, count]) => count > 0 && bin % NEGATIVE > 0)
      .map(([bin, count]) => ({ value: middleOf(bin), count }))
      .filter(({ value }) => Number.isFinite(value));
    const errorOf = (least: number, most: number): number => {
      const rounding = ((most - least) / top) ** 2 / 12;
      return bins.reduce(
        (sum, { value, count }) =>
          sum + count * (Math.max(0, least - value, value - most) ** 2 + Math.min(rounding, value ** 2)),
        0,
      );
    };
    const bestEnd = (furthest: number, error: (end: number) => number): number => {
      const ends = Array.from({ length: TRIALS }, (_, i) => (furthest * (TRIALS - i)) / TRIALS);
      const errors = ends.map(error);
      return ends[errors.indexOf(Math.min(...errors))] as number;
    };
    const lowest = bins.reduce((end, { value }) => Math.min(end, value), 0);
    const highest = bins.reduce((end, { value }) => Math.max(end, value), 0);
    const most = bestEnd(highest, (end) => errorOf(lowest, end));
    const least = bestEnd(lowest, (end) => errorOf(end, most));
    const scale = Math.fround((most - least) / top) || 1;
    return { scale, zero: Math.round(Math.abs(least) / scale) };
  }
}
