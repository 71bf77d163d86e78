// The fast path for CSV records: one pass, which makes no string for a plain number.
import { exactDecimal, MAX_EXACT_DIGITS } from '../numbers';
import type { Block } from '../table';

/** The columns that are only ever read as floats. */
export interface FloatColumns {
  /** 1 at the place of each. */
  isFloat: Uint8Array;
  decimal: string;
}

const [LINE_FEED, QUOTE, MINUS, ZERO] = [10, 34, 45, 48];

/** Text that is being scanned. */
export interface Scan extends FloatColumns {
  text: string;
  /** An array is faster to read than a string, which may be a slice or a join of others. */
  codes: Uint16Array;
  /** The first `found` are the numbers so far. */
  numbers: Float64Array;
  found: number;
}

let codes = new Uint16Array();
let numbers = new Float64Array();

/** The next scan reuses its arrays. */
export function startScan(text: string, { isFloat, decimal }: FloatColumns): Scan {
  // A number takes two characters at least, with its delimiter.
  if (codes.length < text.length) [codes, numbers] = [new Uint16Array(text.length * 2), new Float64Array(text.length)];
  Buffer.from(codes.buffer).write(text, 'utf16le');
  return { isFloat, decimal, text, codes, numbers, found: 0 };
}

/**
 * Adds records of one line each to `block`, and returns where it stopped: at the end, or before a record whose quotes
 * need the general reader. The text ends in a line feed. A plain number in a float column becomes an index in `numbers`.
 */
export function scanRecords(
  scan: Scan,
  start: number,
  line: number,
  delimiter: string,
  { rows, lines }: Block,
): number {
  const { text, codes, numbers, isFloat, decimal } = scan;
  const separator = delimiter.charCodeAt(0);
  const mark = decimal === delimiter ? -1 : decimal.charCodeAt(0);
  // The delimiter must not be taken for a part of a number.
  const floats = /[-\d]/.test(delimiter) ? 0 : isFloat.length;
  // Copying an array is faster than growing one.
  const blank: unknown[] = Array.from(isFloat, () => '');
  const { length } = text;
  for (let at = start; at < length; ) {
    const recordStart = at;
    const row = blank.slice();
    let place = 0;
    for (let code = 0; code !== LINE_FEED; place++, at++) {
      const from = at;
      code = codes[at] as number;
      if (code === QUOTE) {
        do code = codes[++at] as number;
        while (code !== QUOTE && code !== LINE_FEED);
        if (code === LINE_FEED) return recordStart;
        code = codes[++at] as number;
        if (code !== separator && code !== LINE_FEED) return recordStart;
        row[place] = text.slice(from + 1, at - 1);
        continue;
      }
      if (place < floats && isFloat[place] === 1) {
        // Signs are as good as random, so arithmetic is faster here than a branch.
        const negative = +(code === MINUS);
        at += negative;
        let digits = 0;
        let point = -1;
        for (; ; at++) {
          code = codes[at] as number;
          if ((code - ZERO) >>> 0 < 10) digits = digits * 10 + (code - ZERO);
          else if (code === mark && point < 0) point = at;
          else break;
        }
        const count = at - from - negative - (point < 0 ? 0 : 1);
        if ((code === separator || code === LINE_FEED) && count > 0 && count <= MAX_EXACT_DIGITS) {
          row[place] = scan.found;
          numbers[scan.found++] = exactDecimal(digits, point < 0 ? 0 : at - point - 1) * (1 - 2 * negative);
          continue;
        }
      }
      while (code !== separator && code !== LINE_FEED) code = codes[++at] as number;
      row[place] = text.slice(from, at);
    }
    if (place < row.length) row.length = place;
    rows.push(row);
    lines.push(line++);
  }
  return length;
}
