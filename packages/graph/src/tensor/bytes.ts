// Elements as files and protocols store them: packed, and little-endian unless they say otherwise.
import { ARRAY_OF, type ElementType, type Tensor, type TensorData } from '@inferloom/core';
import { getFloat16, setFloat16 } from '@petamoriken/float16';

export type NumericType = Exclude<ElementType, 'string'>;
/** A `bfloat16` is the upper half of a float32, and is read as one. */
export type StoredType = NumericType | 'bfloat16';
export type NumericData = Exclude<TensorData, string[]>;

export interface DecodeOptions {
  isBigEndian?: boolean;
  /** The result must share no memory with the bytes. */
  copy?: boolean;
}

export const decodedType = (type: StoredType): NumericType => (type === 'bfloat16' ? 'float32' : type);

/** The bytes that one element takes. */
export const widthOf = (type: StoredType): number =>
  type === 'float16' || type === 'bfloat16' ? 2 : ARRAY_OF[type].BYTES_PER_ELEMENT;

export const dataViewOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): DataView =>
  new DataView(buffer, byteOffset, byteLength);

/** The bytes must be a whole number of elements. The result is a view of them where their alignment and type allow. */
export function decodeElements(type: StoredType, bytes: Uint8Array, options: DecodeOptions = {}): NumericData {
  const { isBigEndian, copy } = options;
  const width = widthOf(type);
  const own = isBigEndian || copy || type === 'bool' || bytes.byteOffset % width ? new Uint8Array(bytes) : bytes;
  if (isBigEndian) swapBytes(own, width);
  const view = [own.buffer as ArrayBuffer, own.byteOffset, own.length / width] as const;
  if (type === 'float16') return fromFloat16(new Uint16Array(...view));
  if (type === 'bfloat16')
    return new Float32Array(new Uint32Array(new Uint16Array(...view)).map((x) => x << 16).buffer);
  return type === 'bool' ? own.map((byte) => Math.min(byte, 1)) : new ARRAY_OF[type](...view);
}

/** For a tensor of numbers. The result is a view of its elements, unless they are float16. */
export function encodeElements({ type, data }: Pick<Tensor, 'type' | 'data'>): Uint8Array {
  const { buffer, byteOffset, byteLength } =
    type === 'float16' ? toFloat16(data as Float32Array) : (data as NumericData);
  return new Uint8Array(buffer, byteOffset, byteLength);
}

function swapBytes(bytes: Uint8Array, width: number): void {
  for (let start = 0; start < bytes.length; start += width) {
    for (let low = start, high = start + width - 1; low < high; low++, high--) {
      const byte = bytes[low] as number;
      bytes[low] = bytes[high] as number;
      bytes[high] = byte;
    }
  }
}

/** The value of every float16, by its bits. Looking one up is many times faster than converting it. */
let float16Table: Float32Array | undefined;

function fromFloat16(bits: Uint16Array): Float32Array {
  if (!float16Table) {
    const every = dataViewOf(new Uint16Array(2 ** 16).map((_, i) => i));
    float16Table = new Float32Array(2 ** 16).map((_, i) => getFloat16(every, i * 2, true));
  }
  const floats = new Float32Array(bits.length);
  for (let i = 0; i < bits.length; i++) floats[i] = float16Table[bits[i] as number] as number;
  return floats;
}

function toFloat16(floats: Float32Array): DataView {
  const halves = new DataView(new ArrayBuffer(floats.length * 2));
  for (let i = 0; i < floats.length; i++) setFloat16(halves, i * 2, floats[i] as number, true);
  return halves;
}
