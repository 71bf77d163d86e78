import { BinaryReader } from '@bufbuild/protobuf/wire';
import { ARRAY_OF } from '@inferloom/core';
import { bytesOf } from '@inferloom/graph/constants';
import { dataTypeOf } from '@inferloom/graph/element-types';
import type { Constant, DataType } from '@inferloom/graph/graph';
import { ENTRY, LISTED, TENSOR } from './fields';
import { Message } from './message';

/** A constant whose bytes lie in another file, and are yet to be filled in. */
export interface ExternalTensor {
  name: string;
  constant: Constant;
  path: string;
  offset: number;
  /** By default, the rest of the file. */
  length?: number;
}

type ListedType = Exclude<DataType, number | 'string' | 'float16'>;

/** The field that lists each type's elements. Those of the other types stay in `extra`. */
const LISTED_IN: Record<ListedType, number> = {
  float32: LISTED.floats,
  float64: LISTED.doubles,
  int64: LISTED.int64s,
  uint32: LISTED.uint64s,
  uint64: LISTED.uint64s,
  int32: LISTED.int32s,
  int16: LISTED.int32s,
  uint16: LISTED.int32s,
  int8: LISTED.int32s,
  uint8: LISTED.int32s,
  bool: LISTED.int32s,
};

export const decodeEntries = (message: Message, field: number): Record<string, string> =>
  Object.fromEntries(message.map(field, ENTRY, (entry) => [entry.text(ENTRY.key), entry.text(ENTRY.value)]));

/** Gives a tensor's name and content. One that lies in another file is added to `external`. */
export function decodeTensor(bytes: Uint8Array, external: ExternalTensor[]): [name: string, constant: Constant] {
  const type = dataTypeOf(new Message(bytes, TENSOR).integer(TENSOR.dataType));
  const listed: number | undefined = LISTED_IN[type as ListedType];
  const tensor = new Message(bytes, listed ? { ...TENSOR, listed } : TENSOR);
  const name = tensor.text(TENSOR.name);
  const constant: Constant = { type, shape: tensor.integers(TENSOR.dims).map(Number), extra: tensor.extra };
  const { location: path, offset = 0, length } = decodeEntries(tensor, TENSOR.externalData);
  const raw = tensor.all(TENSOR.rawData).at(-1);
  if (path !== undefined)
    external.push({ name, constant, path, offset: Number(offset), length: length ? Number(length) : undefined });
  else constant.bytes = listed && !raw?.length ? rawOf(type as ListedType, tensor.joined(listed)) : raw;
  return [name, constant];
}

/** Listed floats are laid out as raw ones are. Listed integers are varints. */
function rawOf(type: ListedType, listed: Uint8Array): Uint8Array {
  if (type === 'float32' || type === 'float64') return listed;
  let count = 0;
  for (let i = 0; i < listed.length; i++) if ((listed[i] as number) < 0x80) count++;
  const [elements, reader] = [new ARRAY_OF[type](count), new BinaryReader(listed)];
  const isWide = elements.BYTES_PER_ELEMENT === 8;
  for (let i = 0; i < count; i++) elements[i] = isWide ? BigInt(reader.int64()) : reader.int32();
  return bytesOf(elements);
}
