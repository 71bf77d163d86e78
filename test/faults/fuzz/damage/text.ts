import { type Dice, ODD_NUMBERS } from '../dice';

const ODD = ['', '0.5', '1e999', 'NaN', '?', 'x', '__proto__', '2,2,2', '"', '\n', '\r', ';', '\0'];

/** Swaps a number, an attribute or a word, or drops or repeats an element or a line. Lengths are kept if `isFixed`. */
const damageParts = (patterns: RegExp[], isFixed = false) => {
  return (bytes: Uint8Array, { pick }: Dice) => {
    const text = Buffer.from(bytes).toString('latin1');
    const parts = [...text.matchAll(pick(patterns))];
    if (parts.length === 0) return bytes;
    const { 0: old, index } = pick(parts);
    const number = String(pick(ODD_NUMBERS));
    const swaps = /^-?\d/.test(old) ? [number, number, number, pick(ODD)] : [pick(ODD), '', old + old];
    const swap = pick([...swaps, pick(parts)[0], pick(parts)[0]]);
    const fitted = isFixed ? swap.padEnd(old.length).slice(0, old.length) : swap;
    return Buffer.from(text.slice(0, index) + fitted + text.slice(index + old.length), 'latin1');
  };
};

const NUMBER = /-?\b\d+(\.\d+)?\b/g;

export const damageXml = damageParts([
  NUMBER,
  /(?<==")[^"]*/g,
  /(?<=<data [^>]*)-?\b\d+\b|(?<=>)[^<\s][^<]*/g,
  /(?<=<data [^>]*=")[^"]*| \w+="[^"]*"/g,
  /<(\w+)[^>]*(\/>|>[^<]*<\/\1>)/g,
]);

export const damageLines = damageParts([NUMBER, /[\w.]+/g, /.*\n/g, /\W/g]);

/** The JSON inside an HDF5 file, where nothing may move. */
export const damageEmbedded = damageParts([/(?<=[:,[] ?)(-?[\d.]+|true|false|null|"\w+")(?=[,\]}])/g], true);
