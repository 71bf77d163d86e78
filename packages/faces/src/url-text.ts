// Names in URLs. A name may hold half of a surrogate pair, which UTF-8 cannot, so that is written as WTF-8 does.

const HALF = /\p{Surrogate}/u;
const ESCAPED_HALF = /%ED%([AB][\dA-F])%([89AB][\dA-F])/gi;

function encodeHalf(half: string): string {
  const unit = half.charCodeAt(0);
  return `%ED%${[unit >> 6, unit].map((bits) => (0x80 | (bits & 0x3f)).toString(16)).join('%')}`;
}

export const encodeText = (text: string): string =>
  Array.from(text, (character) => (HALF.test(character) ? encodeHalf : encodeURIComponent)(character)).join('');

/** URLs drop the segments "." and "..", however they are escaped. A space protects them, and names are trimmed. */
export const encodeSegment = (name: string): string => encodeText(/^\.\.?$/.test(name) ? `${name} ` : name);

/** Throws a `URIError` for a bad escape. */
export function decodeText(escaped: string): string {
  const bits = (hex: string): number => Number.parseInt(hex, 16) & 0x3f;
  const toHalf = (_: string, high: string, low: string): string =>
    String.fromCharCode(0xd000 | (bits(high) << 6) | bits(low));
  return decodeURIComponent(escaped.replace(ESCAPED_HALF, toHalf));
}
