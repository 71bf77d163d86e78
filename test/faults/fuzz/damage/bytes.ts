import { type Dice, ODD_NUMBERS } from '../dice';

/** Flips a bit or a byte, overwrites a length field, repeats or drops a stretch, or cuts the end off. */
export function damageBytes(given: Uint8Array, { below, chance, pick }: Dice): Uint8Array {
  const bytes = Buffer.from(given);
  // Headers lie near the start, and indexes near the end.
  const near = below(Math.min(bytes.length, 200));
  const at = pick([near, bytes.length - 1 - near, below(bytes.length), below(bytes.length)]);

  function overwrite(place: number) {
    const width = pick([2, 4, 4, 8]);
    const field = Buffer.from(BigInt64Array.of(BigInt(pick(ODD_NUMBERS))).buffer).subarray(0, width);
    (chance(0.25) ? field.reverse() : field).copy(bytes, Math.max(0, place));
    return bytes;
  }
  /** A small number in 32 bits is likely to be a length, a count or an offset. */
  function lengthField() {
    let place = at & ~3;
    while (place + 4 < bytes.length && !(bytes[place] && !bytes[place + 2] && !bytes[place + 3])) place += 4;
    return place;
  }
  if (bytes.length === 0) return bytes;
  return pick([
    () => bytes.fill(bytes[at] ^ (1 << below(8)), at, at + 1),
    () => bytes.fill(pick([0, 127, 128, 255, below(256)]), at, at + 1),
    () => overwrite(at),
    () => overwrite(lengthField()),
    () => overwrite(lengthField()),
    () => Buffer.concat([bytes.subarray(0, at), bytes.subarray(Math.max(0, at + below(64) - 32))]),
    () => bytes.subarray(0, at),
  ])();
}
