// SentencePiece's compiled normaliser. The library stands NFKC in for it, which gives other tokens for some texts.

/** Near enough to Unicode's graphemes for those of under six bytes, which are all that count. */
const GRAPHEME = /\r\n|\p{Cc}|.(?:[\p{Grapheme_Extend}\p{Mc}\p{Emoji_Modifier}]|\u200d)*/gsu;
const MAX_GRAPHEME_BYTES = 5;

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

interface Match {
  bytes: number;
  replacement: string;
}

/** The map is a trie's size, that trie as a double array of Darts, and then the replacements, each ended by a zero. */
function readMap(base64: string): (text: Uint8Array, start: number) => Match[] {
  const blob = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const size = new DataView(blob.buffer).getUint32(0, true);
  const [units, replacements] = [new Int32Array(blob.buffer, 4, size >> 2), blob.subarray(4 + size)];
  const offsetOf = (unit: number): number => (unit >>> 10) << ((unit & 0x200) >> 6);
  // Gives the rules that match at `start`, shortest first.
  return (text, start) => {
    const matches: Match[] = [];
    let node = offsetOf(units[0] ?? 0);
    for (let at = start; text[at]; at++) {
      node ^= text[at] as number;
      const unit = units[node] ?? 0;
      if ((unit & 0x800000ff) !== text[at]) break;
      node ^= offsetOf(unit);
      if (!(unit & 0x100)) continue;
      const from = (units[node] ?? 0) & 0x7fffffff;
      const replacement = decoder.decode(replacements.subarray(from, replacements.indexOf(0, from)));
      matches.push({ bytes: at + 1 - start, replacement });
    }
    return matches;
  };
}

/** As Hugging Face's tokenizers applies the map: to a short grapheme as a whole, or else to each of its characters. */
export function byGrapheme(base64: string): (text: string) => string {
  const matchesAt = readMap(base64);
  const replace = (text: string): string | undefined => {
    const bytes = encoder.encode(text);
    return bytes.length > MAX_GRAPHEME_BYTES ? undefined : matchesAt(bytes, 0)[0]?.replacement;
  };
  return (text) =>
    text.replace(GRAPHEME, (whole) => replace(whole) ?? whole.replace(/./gsu, (one) => replace(one) ?? one));
}

/** As SentencePiece itself applies it: the longest match at each place. */
export function byLongestMatch(base64: string): (text: string) => string {
  const matchesAt = readMap(base64);
  return (text) => {
    const bytes = encoder.encode(text);
    let [result, copied] = ['', 0];
    for (let at = 0; at < bytes.length; at = Math.max(at + 1, copied)) {
      const match = matchesAt(bytes, at).at(-1);
      if (!match) continue;
      result += decoder.decode(bytes.subarray(copied, at)) + match.replacement;
      copied = at + match.bytes;
    }
    return result + decoder.decode(bytes.subarray(copied));
  };
}
