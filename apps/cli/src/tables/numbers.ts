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

/** `undefined` for text that is no number. Unlike `Number`, it takes neither a blank nor hexadecimal. */
export function parseNumber(text: string, decimal: string): number | undefined {
  const plain = parsePlainNumber(text, decimal.charCodeAt(0));
  return Number.isNaN(plain) ? parseAnyNumber(text, decimal) : plain;
}

/** Reads digits round a decimal mark, and gives NaN for all else. A result that is always a number needs no allocation. */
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
  if (count > 15) return Number(mark === 46 ? text : text.replace(',', '.'));
  // Both are exact, so their quotient is rounded once, as it should be.
  const value = point < 0 ? digits : digits / (POWERS[length - 1 - point] as number);
  return first ? -value : value;
}

function parseAnyNumber(text: string, decimal: string): number | undefined {
  if (decimal === ',' && text.includes('.')) return undefined;
  const plain = text.trim().replace(decimal, '.').replace('\u2212', '-');
  return NUMBER.test(plain) ? Number(plain) : WORDS.get(plain.toLowerCase());
}

/** Few digits that read back as the same float32: 0.1, where the double that holds it is 0.10000000149011612. */
export function formatFloat32(value: number): string {
  const size = Math.abs(value);
  if (Number.isInteger(value) && size < 1e9) return String(value);
  if (!(size >= 1e-12 && size < 1e6)) return String(Number(value.toPrecision(9)));
  let places = 6 - Math.floor(Math.log10(size));
  let digits = Math.round(size * (POWERS[places] as number));
  while (Math.fround(digits / (POWERS[places] as number)) !== size && digits < 1e8) {
    digits = Math.round(size * (POWERS[++places] as number));
  }
  for (; places > 1 && digits % 10 === 0; places--) digits /= 10;
  const text = String(digits | 0);
  const whole = text.length - places;
  const plain = whole > 0 ? `${text.slice(0, whole)}.${text.slice(whole)}` : `0.${'0'.repeat(-whole)}${text}`;
  return value < 0 ? `-${plain}` : plain;
}
