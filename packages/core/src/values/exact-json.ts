/** An integer that may exceed 2^53. A match inside a string only costs the slow path. */
const LONG_INTEGER = /(?<![\d.eE+-])-?[1-9]\d{15,19}(?![\d.eE])/;
/** Before a colon it would be a key, which is not JSON and must stay so. */
const LONG_VALUE = new RegExp(String.raw`${LONG_INTEGER.source}(?!\s*:)`, 'g');
const [QUOTE, BACKSLASH] = [0x22, 0x5c];
/** 48 random bits. */
const MARK_LENGTH = 8;
/** Of the longest safe integer, with its sign. */
const SAFE_LENGTH = 17;
/** Joining in blocks keeps the parts short-lived, which is cheaper to collect. */
const BLOCK_PARTS = 2048;

/**
 * Carries long integers through `JSON.parse` as marked strings, in time that is linear in the text. The parsers that
 * keep digits build a string a character at a time, and take forty times the size of a picture in base64.
 */
export function parseExactly(text: string): unknown {
  if (!LONG_INTEGER.test(text)) return JSON.parse(text);
  const mark = btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(6))));
  const marked = withMarks(text, mark);
  if (marked.length === text.length) return JSON.parse(text);

  // A reviver would take several times as long as all the rest.
  const root = [JSON.parse(marked)];
  const open: Record<string | number, unknown>[] = [root as never];
  for (let holder = open.pop(); holder; holder = open.pop()) {
    for (const key of Array.isArray(holder) ? holder.keys() : Object.keys(holder)) {
      const value = holder[key];
      if (typeof value === 'string' && value.startsWith(mark)) holder[key] = BigInt(value.slice(MARK_LENGTH));
      else if (typeof value === 'object' && value !== null) open.push(value as never);
    }
  }
  return root[0];
}

/** A regular expression for strings would run out of stack on one with many escapes, and `replace` keeps every match. */
function withMarks(text: string, mark: string): string {
  const [blocks, parts] = [[] as string[], [] as string[]];
  let [copied, seen, isInString] = [0, 0, false];
  for (const { 0: digits, index } of text.matchAll(LONG_VALUE)) {
    for (; seen < index; seen++) {
      const code = text.charCodeAt(seen);
      if (code === QUOTE) isInString = !isInString;
      else if (code === BACKSLASH) seen++;
    }
    if (isInString || (digits.length <= SAFE_LENGTH && Number.isSafeInteger(Number(digits)))) continue;
    if (parts.push(text.slice(copied, index), `"${mark}${digits}"`) >= BLOCK_PARTS)
      blocks.push(parts.splice(0).join(''));
    copied = index + digits.length;
  }
  return [...blocks, ...parts, text.slice(copied)].join('');
}
