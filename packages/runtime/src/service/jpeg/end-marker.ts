// Some cameras and programs leave a JPEG's end marker out. Decoders cannot tell such a file from a truncated one: given the
// marker, browsers fill in what is missing and say nothing. So its blocks are counted here, for a page and Node alike.
import { BlockReader, type Codes, DAMAGED } from './blocks';
import { END_OF_IMAGE, type Segment, segmentsOf, wordAt } from './segments';

const [BASELINE, PROGRESSIVE, HUFFMAN_TABLES, START_OF_SCAN, RESTART_INTERVAL] = [0xc0, 0xc2, 0xc4, 0xda, 0xdd];
const UNSENT = -1;

interface Component {
  id: number;
  /** Its blocks in a unit of an interleaved scan. */
  across: number;
  down: number;
  /** For each coefficient, how many of its low bits are still to come. */
  bitsLeft: Int8Array;
  set?: Int32Array;
}

interface Frame {
  width: number;
  height: number;
  isProgressive: boolean;
  components: Component[];
}

/** The file with an end marker, or `undefined` if it lacks more than that. Check the image's size first. */
export function withEndMarker(bytes: Uint8Array): Uint8Array | undefined {
  for (const { marker } of segmentsOf(bytes)) if (marker === END_OF_IMAGE) return bytes;
  try {
    const end = endOfImage(bytes);
    // A download that broke off may be filled up with zeros, which would read as blocks.
    const filled = bytes.findLastIndex((byte) => byte !== 0) + 1;
    if (bytes.length - end > 2 && Math.abs(filled - end) > 2) return undefined;
    const ended = new Uint8Array(end + 2);
    ended.set(bytes.subarray(0, end));
    ended.set([0xff, END_OF_IMAGE], end);
    return ended;
  } catch (thrown) {
    if (thrown !== DAMAGED) throw thrown;
    return undefined;
  }
}

/** Where the scan ends that brings the last bit of the last block. */
function endOfImage(bytes: Uint8Array): number {
  const tables = new Map<number, Codes>();
  let frame: Frame | undefined;
  let interval = 0;
  for (const segment of segmentsOf(bytes)) {
    const { marker, body, end } = segment;
    if (marker >= BASELINE && marker <= PROGRESSIVE) frame ??= frameOf(segment);
    if (marker === RESTART_INTERVAL) interval = wordAt(body, 0);
    for (let at = 0; marker === HUFFMAN_TABLES && at < body.length; ) {
      const next = body.subarray(at + 1, at + 17).reduce((sum, count) => sum + count, at + 17);
      tables.set(body[at] as number, body.subarray(at + 1, next));
      at = next;
    }
    if (marker !== START_OF_SCAN) continue;
    if (!frame) break;
    const reader = new BlockReader(bytes, end);
    readScan(reader, body, frame, tables, interval);
    if (frame.components.every(({ bitsLeft }) => bitsLeft.every((bits) => bits === 0))) return reader.at;
  }
  throw DAMAGED;
}

function frameOf({ marker, body }: Segment): Frame {
  const components = Array.from({ length: body[5] ?? 0 }, (_, index): Component => {
    const [id = 0, sampling = 0] = body.subarray(6 + 3 * index);
    return { id, across: sampling >> 4, down: sampling & 15, bitsLeft: new Int8Array(64).fill(UNSENT) };
  });
  if (components.length > 4 || components.some(({ across, down }) => across * down === 0)) throw DAMAGED;
  return { height: wordAt(body, 1), width: wordAt(body, 3), isProgressive: marker === PROGRESSIVE, components };
}

function readScan(
  reader: BlockReader,
  header: Uint8Array,
  frame: Frame,
  tables: Map<number, Codes>,
  interval: number,
): void {
  const [from = 0, to = 0, bits = 0] = frame.isProgressive ? header.subarray(-3) : [0, 63, 0];
  const [before, after] = [bits >> 4 || UNSENT, bits & 15];
  const parts = Array.from({ length: header[0] ?? 0 }, (_, index) => {
    const [id, choice = 0] = header.subarray(1 + 2 * index);
    const component = frame.components.find((each) => each.id === id);
    const band = component?.bitsLeft.subarray(from, to + 1);
    // Each scan must bring something new, which also bounds the work.
    if (!component || !band?.length || band.some((bitsLeft) => bitsLeft !== before) || (before > 0 && after >= before))
      throw DAMAGED;
    band.fill(after);
    return { component, dc: tables.get(choice >> 4), ac: tables.get(16 + (choice & 15)) };
  });
  if (!parts[0] || to > 63) throw DAMAGED;
  const only = parts.length === 1 ? parts[0].component : undefined;
  const count = (length: number, side: 'across' | 'down'): number =>
    Math.ceil((length * (only?.[side] ?? 1)) / (8 * Math.max(...frame.components.map((each) => each[side]))));
  const units = count(frame.width, 'across') * count(frame.height, 'down');
  if (only && from > 0) only.set ??= new Int32Array(2 * units);

  for (let unit = 0; unit < units; unit++) {
    if (interval > 0 && unit > 0 && unit % interval === 0) reader.restart();
    for (const { component, dc, ac } of parts) {
      const { across, down, set } = component;
      for (let block = only ? 1 : across * down; block > 0; block--) {
        if (from === 0) reader.bits(before === UNSENT ? reader.symbol(dc) : 1);
        if (to === 0) continue;
        if (set && before !== UNSENT) reader.laterPass(ac, from, to, set, unit);
        else reader.firstPass(ac, Math.max(from, 1), to, set, unit);
      }
    }
  }
}
