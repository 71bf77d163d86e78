// Three shortcuts are wrong for an input with NaN, an infinity or a huge number in it, such as a raster's "no data".
// Winograd's method spreads it over a tile, the zeros between groups spread it over a block of channels, and the fast
// maximum may lose it. Such an input gets a careful plan, which is slower. Pixels never need one.
import { BLOCK, type ConvLayer, type Filters, filled } from '../../program/program';
import { i32x4, v128 } from '../assembler/code';
import type { Target } from '../emit/target';

/** The bits of 2³⁰. The rounding of a larger number would swamp ordinary ones in the same tile. */
const HUGE = 0x4e80_0000;

/** Without their sign, floats are in the order of their bits, and NaN is last. */
export function needsCare({ buffer, byteOffset, length }: Float32Array): boolean {
  const words = new Int32Array(buffer, byteOffset, length);
  const room = (index: number): number => HUGE - ((words[index] as number) & 0x7fff_ffff);
  let [signs, i] = [0, 0];
  for (; i < length - 3; i += 4) signs |= room(i) | room(i + 1) | room(i + 2) | room(i + 3);
  for (; i < length; i++) signs |= room(i);
  return signs < 0;
}

/** Whether a block of its outputs has more than one group, whose floats only zero weights keep apart. */
export const mixesGroups = ({ input, output, groups }: ConvLayer): boolean =>
  groups > 1 && !input.integers && (output.channels / groups) % BLOCK !== 0;

/** Writes the model's own zeros as −0, so that only those between groups have no bit set. */
export function withSignedZeros(layer: ConvLayer): ConvLayer {
  const { filters, scale } = layer;
  const read: Filters['read'] = (channel, into) => {
    filters.read(channel, into);
    for (let i = 0; i < into.length; i++) {
      const weight = Math.fround((into[i] as number) * (scale[channel] as number));
      into[i] = weight === 0 ? -0 : weight;
    }
  };
  return { ...layer, filters: { read }, scale: filled(scale.length, 1) };
}

/** Leaves out each product whose weight has no bit set. */
export const skippingZeros = (target: Target): Target => ({
  ...target,
  multiplyAdd: (x, weight, sum) => target.multiplyAdd(v128.and(x, i32x4.notEqual(weight, v128.zero)), weight, sum),
});
