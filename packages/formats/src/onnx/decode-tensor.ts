import type { BinaryReader } from '@bufbuild/protobuf/wire';
import { ARRAY_OF } from '@inferloom/core';
import { bytesOf } from '@inferloom/graph/constants';
import { dataTypeOf } from '@inferloom/graph/element-types';
import type { Constant, DataType } from '@inferloom/graph/graph';
import { ENTRY, LISTED, TENSOR } from './fields';
import type { Message } from './message';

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
  Object.fromEntries(message.map(field, (entry) => [entry.text(ENTRY.key), entry.text(ENTRY.value)]));

/** Gives a tensor's name and content. One that lies in another file is added to `external`. */
export function decodeTensor(tensor: Message, external: ExternalTensor[]): [name: string, constant: Constant] {
  const type = dataTypeOf(tensor.integer(TENSOR.dataType));
  const listed: number | undefined = LISTED_IN[type as ListedType];
  const extra = tensor.except([...Object.values(TENSOR), listed ?? 0]);
  const name = tensor.text(TENSOR.name);
  const constant: Constant = { type, shape: tensor.integers(TENSOR.dims).map(Number), extra };
  const { location: path, offset = 0, length } = decodeEntries(tensor, TENSOR.externalData);
  const raw = tensor.view(TENSOR.rawData);
  if (path !== undefined)
    external.push({ name, constant, path, offset: Number(offset), length: length ? Number(length) : undefined });
  else constant.bytes = listed && !raw?.length ? rawOf(tensor, type as ListedType) : raw;
  return [name, constant];
}

function nextOf(reader: BinaryReader, type: ListedType): number | bigint {
  if (type === 'float32') return reader.float();
  if (type === 'float64') return reader.double();
  return type === 'int64' || type === 'uint64' ? BigInt(reader.int64()) : reader.int32();
}

/** A tensor's listed elements, as raw data. Packed floats are that already. */
function rawOf(tensor: Message, type: ListedType): Uint8Array {
  const field = LISTED_IN[type];
  const packed = type.startsWith('float') && tensor.view(field);
  if (packed) return packed;
  // Counted, since a damaged file's shape could ask for any amount of memory.
  let [count, index] = [0, 0];
  tensor.eachNumber(field, (reader) => {
    nextOf(reader, type);
    count++;
  });
  const elements = new ARRAY_OF[type](count);
  tensor.eachNumber(field, (reader) => {
    elements[index++] = nextOf(reader, type);
  });
  return bytesOf(elements);
}
