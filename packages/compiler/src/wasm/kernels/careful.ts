// Three shortcuts are wrong for an input with NaN, an infinity or a huge number in it, such as a raster's "no data".
// Winograd's method spreads it over a tile, the zeros between groups spread it over a block of channels, and the fast
// maximum may lose it. Such an input gets a careful plan, which is slower. Pixels never need one.

import type { FilterReader } from '../../program/filters';
import { i32x4, v128 } from '../assembler/code';
import type { Target } from '../emit/target';
import { BLOCK, type ConvLayer } from '../layers';

/** Whether a block of its outputs has more than one group, whose floats only zero weights keep apart. */
export const mixesGroups = ({ input, output, groups }: ConvLayer): boolean =>
  groups > 1 && !input.integers && (output.channels / groups) % BLOCK !== 0;

/** Applies the scale, and writes the model's own zeros as −0, so that only those between groups have no bit set. */
export function withSignedZeros(read: FilterReader, scale: Float32Array): FilterReader {
  return (channel, into) => {
    read(channel, into);
    for (let i = 0; i < into.length; i++) {
      const weight = Math.fround((into[i] as number) * (scale[channel] as number));
      into[i] = weight === 0 ? -0 : weight;
    }
  };
}

/** Leaves out each product whose weight has no bit set. */
export const skippingZeros = (target: Target): Target => ({
  ...target,
  multiplyAdd: (x, weight, sum) => target.multiplyAdd(v128.and(x, i32x4.notEqual(weight, v128.zero)), weight, sum),
});
