import type { TensorStatistics } from './types';

export type Numbers = ArrayLike<number | bigint>;

/** Of `runs` runs of `length` elements, the first at `start` and each `stride` after the last. */
export function statisticsOf(data: Numbers, start = 0, length = data.length, runs = 1, stride = 0): TensorStatistics {
  let [min, max, sum, nans, infinities] = [Infinity, -Infinity, 0, 0, 0];
  for (let run = 0, from = start; run < runs; run++, from += stride) {
    for (let i = from; i < from + length; i++) {
      const value = Number(data[i]);
      if (Number.isNaN(value)) nans++;
      else if (!Number.isFinite(value)) infinities++;
      else {
        if (value < min) min = value;
        if (value > max) max = value;
        sum += value;
      }
    }
  }
  const finite = runs * length - nans - infinities;
  const range = finite > 0 ? { min, max, mean: sum / finite } : { min: null, max: null, mean: null };
  return { ...range, nans, infinities };
}
