import type { MessageInitShape } from '@bufbuild/protobuf';
import { isRecord, isTensor, joinBytes, mapValues } from '@inferloom/core';
import { badRequest } from '@inferloom/serving';
import { CENTRE, COORDINATES, CORNERS, sidesOf } from '../../shapes';
import type { CellType } from '../../steps/cells';
import { type Data, ImageFile, METADATA, type Value } from '../../values';
import { forInput, type InputReader } from '../input-reader';
import { ARRAY_TYPES, readArray, writeArray } from './arrays';
import {
  type Box,
  type Entries,
  type EntriesSchema,
  type Entry,
  Entry_Kind,
  type EntrySchema,
  type Point,
} from './data_pb';
import { checkKey } from './read-json';

type Content = Entry['content'];
type Written = NonNullable<MessageInitShape<typeof EntrySchema>['content']> & { case: string };

export function readEntries({ items, metadata }: Entries, input: InputReader): Data {
  const readAll = (entries: Entries['items']): Data =>
    mapValues(entries, ({ content }, key) => forInput(checkKey(key), () => read(content, input)));
  return { ...readAll(items), ...(Object.keys(metadata).length > 0 && { [METADATA]: readAll(metadata) }) };
}

const notesOf = ({ label, probability }: Box | Point): Data => ({
  ...(label !== '' && { label }),
  ...(!Number.isNaN(probability) && { probability }),
});

function read(content: Content, input: InputReader): Value {
  switch (content.case) {
    case undefined:
      throw badRequest('It has no value.', "Check the client's stubs.");
    case 'entries':
      return readEntries(content.value, input);
    case 'list': {
      const { case: kind, value: list } = content.value.of;
      return list?.items.map((value) => read({ case: kind, value } as Content, input)) ?? [];
    }
    case 'tensor': {
      const { type, shape, chunks } = content.value;
      return readArray(ARRAY_TYPES[type], shape.map(Number), joinBytes(chunks), input);
    }
    case 'picture':
      return input.image(joinBytes(content.value.chunks));
    case 'box': {
      const box = content.value;
      const sides = (box.byCorners ? CORNERS : CENTRE).map((key) => [key, box[key.slice(1) as 'x1']]);
      return { ...Object.fromEntries(sides), ...notesOf(box) };
    }
    case 'point':
      return { [COORDINATES]: content.value.coordinates, ...notesOf(content.value) };
    case 'bytes':
      return new Uint8Array(content.value);
    default:
      return content.value;
  }
}

const LIST_KINDS: Partial<Record<CellType, string>> = { 'box[]': 'box', 'point[]': 'point', 'image[]': 'picture' };

/** `types` gives empty lists their kind, without which Konduit's client cannot read them. */
export function writeEntries(
  { [METADATA]: metadata = {}, ...items }: Data,
  types?: Map<string, CellType>,
): MessageInitShape<typeof EntriesSchema> {
  const kindOf = (name = 'text'): Entry_Kind => Entry_Kind[name.toUpperCase() as keyof typeof Entry_Kind];
  const writeEntry = (value: Value, key: string): MessageInitShape<typeof EntrySchema> => {
    const content = Array.isArray(value) ? writeList(value, LIST_KINDS[types?.get(key) ?? 'json']) : write(value);
    const itemKind = content.case === 'list' ? kindOf(content.value.of?.case) : undefined;
    return { content, kind: kindOf(content.case), itemKind };
  };
  const writeAll = (data: Data) => mapValues(data, (value, key) => forInput(key, () => writeEntry(value, key)));
  return { items: writeAll(items), metadata: writeAll(metadata as Data) };
}

function noForm(what: string): never {
  throw badRequest(`The result has ${what}, which Konduit's protobuf cannot hold.`, 'Ask for JSON.');
}

function write(value: Value): Written {
  if (typeof value === 'string') return { case: 'text', value };
  if (typeof value === 'boolean') return { case: 'flag', value };
  if (typeof value === 'number') return { case: 'real', value };
  if (typeof value === 'bigint')
    return BigInt.asIntN(64, value) === value ? { case: 'whole', value } : noForm('a number past 64 bits');
  if (value instanceof Uint8Array) return { case: 'bytes', value };
  if (value instanceof ImageFile) return { case: 'picture', value: { format: 'PNG', chunks: [value.bytes] } };
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return writeList(Array.from(value as Value[]));
  if (isTensor(value)) {
    if (value.type === 'string')
      return value.shape.length > 1 ? noForm('a table of text') : write(value.data as string[]);
    const { name, bytes } = writeArray(value);
    return {
      case: 'tensor',
      value: { type: ARRAY_TYPES.indexOf(name), shape: value.shape.map(BigInt), chunks: [bytes] },
    };
  }
  return isRecord(value) ? writeMap(value as Data) : noForm('a null');
}

function writeMap(map: Data): Written {
  const sides = sidesOf(map);
  const notes = { label: String(map.label ?? ''), probability: Number(map.probability ?? Number.NaN) };
  const coordinates = map[COORDINATES];
  if (Array.isArray(coordinates)) return { case: 'point', value: { ...notes, coordinates: coordinates.map(Number) } };
  if (!sides) return { case: 'entries', value: writeEntries(map) };
  const numbers = Object.fromEntries(sides.map((key) => [key.slice(1), Number(map[key])]));
  return { case: 'box', value: { ...notes, ...numbers, byCorners: sides === CORNERS } };
}

function writeList(values: Value[], emptyKind = 'text'): Written {
  const hasReal = values.some((value) => typeof value === 'number');
  const items = values.map((value) => write(hasReal && typeof value === 'bigint' ? Number(value) : value));
  const kind = items[0]?.case ?? emptyKind;
  if (['list', 'entries', 'bytes'].includes(kind)) noForm('a list of lists, maps or bytes');
  if (items.some((item) => item.case !== kind)) noForm('a list of several types');
  return { case: 'list', value: { of: { case: kind, value: { items: items.map(({ value }) => value) } } as never } };
}
