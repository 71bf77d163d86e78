// The framing of a JPEG file: ITU-T T.81, annex B.

export interface Segment {
  marker: number;
  body: Uint8Array;
  /** Where the next byte is. After a scan's header, its coded data starts there. */
  end: number;
}

export const [FIRST_RESTART, END_OF_IMAGE] = [0xd0, 0xd9];

export const wordAt = (bytes: Uint8Array, at: number): number => ((bytes[at] ?? 0) << 8) | (bytes[at + 1] ?? 0);

/** Up to the end marker, if there is one. Coded data, fill and stray bytes are passed over. */
export function* segmentsOf(bytes: Uint8Array): Generator<Segment> {
  for (let at = bytes.indexOf(0xff); at >= 0; at = bytes.indexOf(0xff, at)) {
    const marker = bytes[++at] ?? 0;
    if (marker < 0xc0 || marker === 0xff || (marker >= FIRST_RESTART && marker < END_OF_IMAGE)) continue;
    const end = at + 1 + (marker === END_OF_IMAGE ? 0 : wordAt(bytes, at + 1));
    yield { marker, body: bytes.subarray(at + 3, end), end };
    if (marker === END_OF_IMAGE) return;
    at = end;
  }
}
