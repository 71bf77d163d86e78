// One pass over an image file's framing, which makes browsers agree with each other and with Node.
// Firefox and WebKit decode what they can of a damaged file and say nothing, so its blank part would have "no faces".
// WebKit applies a file's colour profile or gamma even when it is told not to.
import crc32 from 'crc-32';

type Bytes = Uint8Array<ArrayBuffer>;
/** Tells whether the file is whole, and calls `drop` for each range of colour metadata, in order. Throws if it reads past the end. */
type Walk = (bytes: Bytes, view: DataView, drop: (from: number, to: number, instead?: number[]) => void) => boolean;

const textAt = (bytes: Bytes, at: number, length: number): string =>
  String.fromCharCode(...bytes.subarray(at, at + length));

const [FIRST_RESTART, END_OF_IMAGE, START_OF_SCAN, APP2] = [0xffd0, 0xffd9, 0xffda, 0xffe2];

const walkJpeg: Walk = (bytes, view, drop) => {
  let at = 2;
  for (let marker = view.getUint16(at); marker !== START_OF_SCAN; marker = view.getUint16(at)) {
    // Decoders pass over fill and stray bytes between segments.
    const isSegment = marker >= 0xffc0 && marker < 0xffff && (marker < FIRST_RESTART || marker > END_OF_IMAGE);
    const end = at + (isSegment ? 2 + view.getUint16(at + 2) : 1);
    if (marker === APP2 && textAt(bytes, at + 4, 11) === 'ICC_PROFILE') drop(at, end);
    at = end;
  }
  // A thumbnail before the scan has an end marker too, and a phone may append a video after the real one.
  for (let end = bytes.length - 2; end > at; end--) if (view.getUint16(end) === END_OF_IMAGE) return true;
  return false;
};

const PNG_COLOUR = ['cHRM', 'cICP', 'gAMA', 'iCCP', 'sRGB'];
const PNG_CRITICAL = ['IHDR', 'PLTE', 'IDAT'];

/** Another chunk must follow the image's data, or more of that may be missing. */
const walkPng: Walk = (bytes, view, drop) => {
  for (let at = 8, last = ''; ; ) {
    const [type, end] = [textAt(bytes, at + 4, 4), at + 12 + view.getUint32(at)];
    if (last === 'IDAT' && type !== last) return type.length === 4;
    if (PNG_COLOUR.includes(type)) drop(at, end);
    if (PNG_CRITICAL.includes(type) && view.getInt32(end - 4) !== crc32.buf(bytes.subarray(at + 4, end - 4)))
      return false;
    [at, last] = [end, type];
  }
};

const GIF_EXTENSION = 0x21;

/** Only the first frame is read, so only that must be whole. */
const walkGif: Walk = (bytes, view) => {
  const paletteBytes = (flags: number): number => (flags & 0x80 ? 6 << (flags & 7) : 0);
  const afterBlocks = (from: number): number => {
    let at = from;
    while (view.getUint8(at) > 0) at += view.getUint8(at) + 1;
    return at + 1;
  };
  let at = 13 + paletteBytes(view.getUint8(10));
  while (view.getUint8(at) === GIF_EXTENSION) at = afterBlocks(at + 2);
  return afterBlocks(at + 11 + paletteBytes(view.getUint8(at + 9))) <= bytes.length;
};

const [WEBP_FLAGS, WEBP_HAS_PROFILE] = [20, 0x20];

const walkWebp: Walk = (bytes, view, drop) => {
  if (textAt(bytes, 12, 4) === 'VP8X')
    drop(WEBP_FLAGS, WEBP_FLAGS + 1, [view.getUint8(WEBP_FLAGS) & ~WEBP_HAS_PROFILE]);
  return 8 + view.getUint32(4, true) <= bytes.length;
};

/** Every browser refuses a damaged AVIF by itself. */
const WALKS: [signature: RegExp, walk: Walk][] = [
  [/^\xff\xd8/, walkJpeg],
  [/^\x89PNG/, walkPng],
  [/^GIF8/, walkGif],
  [/^RIFF.{4}WEBP/s, walkWebp],
];

/** The file without its colour metadata, or `undefined` if it is cut off or fails its checksums. */
export function checkAndStripColour(bytes: Bytes): Blob | undefined {
  const walk = WALKS.find(([signature]) => signature.test(textAt(bytes, 0, 12)))?.[1];
  // Not a Blob of several parts, since Firefox tells the format from the first part alone.
  let stripped: Bytes | undefined;
  let [read, written] = [0, 0];
  function drop(from: number, to: number, instead: number[] = []): void {
    stripped ??= new Uint8Array(bytes.length);
    for (const part of [bytes.subarray(read, from), instead]) {
      stripped.set(part, written);
      written += part.length;
    }
    read = to;
  }
  try {
    if (walk && !walk(bytes, new DataView(bytes.buffer, bytes.byteOffset, bytes.length), drop)) return undefined;
  } catch {
    return undefined;
  }
  if (stripped) drop(bytes.length, bytes.length);
  return new Blob([stripped?.subarray(0, written) ?? bytes]);
}
