import { hasMark, type Sniff } from '../sniff';

export const isModel = hasMark(/^.{4}TFL3/s);

/** MediaPipe puts zeros before a zip where they are needed to align its first model. */
const isPadded = hasMark(/^\0{1,3}PK/);

/** A zip ends on a record for each entry, with this mark and its name. */
function listsModel(zip: Uint8Array): boolean {
  const [, ...records] = new TextDecoder().decode(zip.subarray(-(2 ** 16))).split('PK\x01\x02');
  return records.some((record) => /\.(tflite|task)(?![a-z])/.test(record));
}

export const isTflite: Sniff = (bytes) =>
  isModel(bytes) || isPadded(bytes) || (hasMark(/^PK/)(bytes) && listsModel(bytes));
