// Numbers to and from text. These two loops are most of the time that a numeric table takes.
const POWERS = Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));
const NUMBER = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
const WORDS = new Map(
  Object.entries({
    nan: Number.NaN,
    inf: Infinity,
    '-inf': -Infinity,
    infinity: Infinity,
    '-infinity': -Infinity,
    true: 1,
    false: 0,
  }),
);

export const MAX_EXACT_DIGITS = 15;

/** With up to `MAX_EXACT_DIGITS`, both operands are exact, so their quotient is rounded once, as it should be. */
export const exactDecimal = (digits: number, places: number): number => digits / (POWERS[places] as number);

/** `undefined` for text that is no number. Unlike `Number`, it takes neither a blank nor hexadecimal. */
export function parseNumber(text: string, decimal: string): number | undefined {
  const plain = parsePlainNumber(text, decimal.charCodeAt(0));
  return Number.isNaN(plain) ? parseAnyNumber(text, decimal) : plain;
}

/** The fast path: digits and one decimal mark. It gives NaN for all else, so V8 need not box its result. */
export function parsePlainNumber(text: string, mark: number): number {
  const { length } = text;
  const first = text.charCodeAt(0) === 45 ? 1 : 0;
  let digits = 0;
  let point = -1;
  for (let at = first; at < length; at++) {
    const code = text.charCodeAt(at);
    if (code >= 48 && code <= 57) digits = digits * 10 + (code - 48);
    else if (code === mark && point < 0) point = at;
    else return Number.NaN;
  }
  const count = length - first - (point < 0 ? 0 : 1);
  if (count === 0) return Number.NaN;
  if (count > MAX_EXACT_DIGITS) return Number(mark === 46 ? text : text.replace(',', '.'));
  const value = point < 0 ? digits : exactDecimal(digits, length - 1 - point);
  return first ? -value : value;
}

function parseAnyNumber(text: string, decimal: string): number | undefined {
  if (decimal === ',' && text.includes('.')) return undefined;
  const plain = text.trim().replace(decimal, '.').replace('\u2212', '-');
  return NUMBER.test(plain) ? Number(plain) : WORDS.get(plain.toLowerCase());
}

export const FLOAT32_BYTES = 32;

/**
 * Writes few digits that read back as the same float32: 0.1, where the double that holds it is 0.10000000149011612.
 * It returns the offset after them.
 */
export function writeFloat32(value: number, bytes: Buffer, start: number): number {
  const size = Math.abs(value);
  if (size !== 0 && !(size >= 1e-12 && size < 1e6))
    return start + bytes.write(String(Number(value.toPrecision(9))), start);
  let places = 1;
  while (size > 0 && size * (POWERS[places] as number) < 1e6) places++;
  let digits = Math.floor(size * (POWERS[places] as number) + 0.5) | 0;
  while (Math.fround(digits / (POWERS[places] as number)) !== size && digits < 1e8) {
    digits = Math.floor(size * (POWERS[++places] as number) + 0.5) | 0;
  }
  for (; places > 0 && digits % 10 === 0; places--) digits = (digits / 10) | 0;
  let count = places + 1;
  while (digits >= (POWERS[count] as number)) count++;
  const end = start + (value < 0 ? 1 : 0) + count + (places > 0 ? 1 : 0);
  if (value < 0) bytes[start] = 45;
  for (let written = 0, at = end; written < count; written++) {
    if (written === places && places > 0) bytes[--at] = 46;
    const rest = (digits / 10) | 0;
    bytes[--at] = 48 + digits - rest * 10;
    digits = rest;
  }
  return end;
}

const scratch = Buffer.alloc(FLOAT32_BYTES);

export const formatFloat32 = (value: number): string => scratch.toString('latin1', 0, writeFloat32(value, scratch, 0));
