import { sizeOf, type Tensor, type TensorData } from '@inferloom/core';
import { decodeElements, encodeElements } from '@inferloom/graph/tensor/bytes';
import { fromColumnMajor } from '@inferloom/graph/tensor/rearrange';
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
  const data = decode(header, bytes.subarray(0, needed));
  const tensor = { type: header.type, shape, data };
  return header.fortranOrder && shape.length > 1 ? fromColumnMajor(tensor) : tensor;
}

function decode({ type, kind, itemBytes, littleEndian }: NpyHeader, bytes: Uint8Array): TensorData {
  if (type !== 'string') return decodeElements(type, bytes, { isBigEndian: !littleEndian, copy: true });
  return Array.from({ length: bytes.length / itemBytes }, (_, i) => {
    const item = withoutPadding(bytes.subarray(i * itemBytes, (i + 1) * itemBytes), kind);
    if (kind !== 'U') return new TextDecoder().decode(item);
    return fromCodePoints(decodeElements('uint32', item, { isBigEndian: !littleEndian }) as Uint32Array);
  });
}

function withoutPadding(item: Uint8Array, kind: string): Uint8Array {
  const used = item.findLastIndex((byte) => byte !== 0) + 1;
  return item.subarray(0, kind === 'U' ? Math.ceil(used / 4) * 4 : used);
}

function fromCodePoints(points: Uint32Array): string {
  if (points.some((point) => point > 0x10ffff)) throw invalidNpy('has a string that is not Unicode.');
  let text = '';
  // In pieces, since a string that grows by characters takes 32 bytes for each, and a call takes only so many arguments.
  // Spreading a typed array takes several times as long as `apply`.
  for (let start = 0; start < points.length; start += 4096)
    text += Reflect.apply(String.fromCodePoint, undefined, points.subarray(start, start + 4096));
  return text;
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
  const bytes = new Uint8Array(header.length + elements.length);
  bytes.set(Array.from(header, (character) => character.charCodeAt(0)));
  bytes.set(elements, header.length);
  return bytes;
}

function encode({ type, data }: Tensor): [descr: string, elements: Uint8Array] {
  if (Array.isArray(data)) {
    const texts = data.map((text) => Array.from(text, (character) => character.codePointAt(0) as number));
    const width = texts.reduce((most, { length }) => Math.max(most, length), 1);
    const points = new Uint32Array(texts.length * width);
    for (const [index, text] of texts.entries()) points.set(text, index * width);
    return [`<U${width}`, new Uint8Array(points.buffer)];
  }
  const code = [...NPY_TYPES].find(([, held]) => held === type)?.[0] as string;
  return [`${code.endsWith('1') ? '|' : '<'}${code}`, encodeElements({ type, data })];
}
