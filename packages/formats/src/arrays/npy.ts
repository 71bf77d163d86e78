import { ARRAY_OF, allocate, sizeOf, type Tensor, type TensorData } from '@inferloom/core';
import { getFloat16, setFloat16 } from '@petamoriken/float16';
import { invalidNpy, NPY_MARK, NPY_TYPES, type NpyHeader, readNpyHeader } from './npy-header';

export { isNpy, NPY_PREFIX_BYTES, type NpyHeader, npyHeaderLength, readNpyHeader } from './npy-header';

const ALIGNMENT = 64;

/** A whole .npy file as a row-major tensor, which shares no memory with `bytes`. */
export function readNpy(bytes: Uint8Array): Tensor {
  const header = readNpyHeader(bytes);
  const { dataOffset, dataBytes } = header;
  return readNpyElements(header, bytes.subarray(dataOffset, dataOffset + dataBytes));
}

/** Elements without their header. `shape` is that of the part which `bytes` holds, in the file's order. */
export function readNpyElements(header: NpyHeader, bytes: Uint8Array, shape = header.shape): Tensor {
  const needed = sizeOf(shape) * header.itemBytes;
  if (bytes.length < needed) throw invalidNpy(`is cut off: [${shape}] needs ${needed} bytes, and has ${bytes.length}.`);
  const data = decode(header, new Uint8Array(bytes.subarray(0, needed)));
  const tensor = { type: header.type, shape, data };
  return header.fortranOrder && shape.length > 1 ? toRowMajor(tensor) : tensor;
}

function decode({ type, kind, itemBytes, littleEndian }: NpyHeader, own: Uint8Array<ArrayBuffer>): TensorData {
  if (!littleEndian && kind !== 'S') swapBytes(own, kind === 'U' ? 4 : itemBytes);
  const items = { length: own.length / itemBytes };
  if (type === 'string') {
    const read = kind === 'U' ? fromUtf32 : (item: Uint8Array): string => new TextDecoder().decode(item);
    return Array.from(items, (_, i) => read(withoutPadding(own.subarray(i * itemBytes, (i + 1) * itemBytes), kind)));
  }
  if (type === 'bool') return own.map((byte) => (byte ? 1 : 0));
  if (type !== 'float16') return new ARRAY_OF[type](own.buffer);
  const view = new DataView(own.buffer);
  return Float32Array.from(items, (_, i) => getFloat16(view, i * 2, true));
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

function withoutPadding(item: Uint8Array, kind: string): Uint8Array {
  const used = item.findLastIndex((byte) => byte !== 0) + 1;
  return item.subarray(0, kind === 'U' ? Math.ceil(used / 4) * 4 : used);
}

function fromUtf32(item: Uint8Array): string {
  const points = new Uint32Array(item.buffer, item.byteOffset, item.length / 4);
  if (points.some((point) => point > 0x10ffff)) throw invalidNpy('has a string that is not Unicode.');
  let text = '';
  // In pieces, since a string that grows by characters takes 32 bytes for each, and a call takes only so many arguments.
  for (let start = 0; start < points.length; start += 4096)
    text += String.fromCodePoint(...points.subarray(start, start + 4096));
  return text;
}

function toRowMajor({ type, shape, data: source }: Tensor): Tensor {
  const data = allocate(type, source.length) as unknown[];
  const strides = shape.map((_, axis) => sizeOf(shape.slice(0, axis)));
  const position = shape.map(() => 0);
  for (let to = 0, from = 0; to < source.length; to++) {
    data[to] = source[from];
    for (let axis = shape.length - 1; axis >= 0; axis--) {
      from += strides[axis] as number;
      if (++(position[axis] as number) < (shape[axis] as number)) break;
      from -= (strides[axis] as number) * (shape[axis] as number);
      position[axis] = 0;
    }
  }
  return { type, shape, data: data as TensorData };
}

/** The bytes that `numpy.save` would write: version 1, little-endian and row-major. */
export function writeNpy(tensor: Tensor): Uint8Array<ArrayBuffer> {
  const { shape } = tensor;
  const [descr, elements] = encode(tensor);
  const tuple = `(${shape.join(', ')}${shape.length === 1 ? ',' : ''})`;
  // NumPy leaves room for the first length to grow to 21 digits.
  const room = shape.length > 0 ? 21 - String(shape[0]).length : 0;
  const dict = `{'descr': '${descr}', 'fortran_order': False, 'shape': ${tuple}, }${' '.repeat(room)}`;
  const length = dict.length + 1 + ALIGNMENT - ((dict.length + 11) % ALIGNMENT);
  const header = `${NPY_MARK}\x01\x00${String.fromCharCode(length & 255, length >> 8)}${dict.padEnd(length - 1)}\n`;
  const bytes = new Uint8Array(header.length + elements.byteLength);
  bytes.set(Array.from(header, (character) => character.charCodeAt(0)));
  bytes.set(new Uint8Array(elements.buffer, elements.byteOffset, elements.byteLength), header.length);
  return bytes;
}

function encode({ type, data }: Tensor): [descr: string, elements: ArrayBufferView] {
  if (Array.isArray(data)) {
    const texts = data.map((text) => Array.from(text, (character) => character.codePointAt(0) as number));
    const width = texts.reduce((most, { length }) => Math.max(most, length), 1);
    const points = new Uint32Array(texts.length * width);
    for (const [index, text] of texts.entries()) points.set(text, index * width);
    return [`<U${width}`, points];
  }
  const code = [...NPY_TYPES].find(([, held]) => held === type)?.[0] as string;
  if (type !== 'float16') return [`${code.endsWith('1') ? '|' : '<'}${code}`, data];
  const halves = new DataView(new ArrayBuffer(data.length * 2));
  for (const [index, value] of (data as Float32Array).entries()) setFloat16(halves, index * 2, value, true);
  return ['<f2', halves];
}
