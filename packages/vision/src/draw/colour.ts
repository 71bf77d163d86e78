import { failure } from '@inferloom/core/errors';
import { describeValue } from '@inferloom/core/values/kinds';

export const HEX_COLOUR = /^#([\da-f]{3}){1,2}$/i;

/** `#rrggbb` or `#rgb` as a pixel's word, with no alpha. */
export function parseColour(colour: string): number {
  if (!HEX_COLOUR.test(colour))
    throw failure('invalid-options', `${describeValue(colour)} is not a colour.`, 'Write it as "#19e68c".');
  const digits = colour.length === 4 ? colour.replace(/\w/g, '$&$&') : colour;
  const byteAt = (start: number): number => Number.parseInt(digits.slice(start, start + 2), 16);
  return byteAt(1) | (byteAt(3) << 8) | (byteAt(5) << 16);
}
