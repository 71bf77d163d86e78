// Tensors as the serving protocols carry them, and their bytes: little-endian, row-major and unpadded.
import { ARRAY_OF, type ElementType, failure, sizeOf, type Tensor, type TensorData, toTensor } from '@inferloom/core';
import { getFloat16, setFloat16 } from '@petamoriken/float16';

/** Texts, files or JSON. Which it is depends on the input that they are sent to. */
export interface Strings {
  type: 'string';
  shape: number[];
  data: (string | Uint8Array)[];
}

export type WireTensor = Tensor<Exclude<ElementType, 'string'>> | Strings;

const LENGTH_BYTES = 4;
const encoder = new TextEncoder();

export const toBytes = (element: string | Uint8Array): Uint8Array =>
  typeof element === 'string' ? encoder.encode(element) : element;

export const widthOf = (type: Exclude<ElementType, 'string'>): number =>
  type === 'float16' ? 2 : ARRAY_OF[type].BYTES_PER_ELEMENT;

const viewOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): DataView =>
  new DataView(buffer, byteOffset, byteLength);

/** The result shares `bytes` where it can. The shape must have been counted against the limits. */
export function fromRaw(type: ElementType, shape: number[], bytes: Uint8Array): WireTensor {
  const size = sizeOf(shape);
  if (type === 'string') return { type, shape, data: splitStrings(bytes, size) };
  const width = widthOf(type);
  if (bytes.length !== size * width) {
    const reason = `${type} [${shape}] is ${size * width} bytes, but there are ${bytes.length}.`;
    throw failure('tensor-mismatch', reason, 'Correct the shape, the type or the data.');
  }
  if (type === 'float16') {
    const [halves, data] = [viewOf(bytes), new Float32Array(size)];
    for (let i = 0; i < size; i++) data[i] = getFloat16(halves, i * 2, true);
    return { type, shape, data };
  }
  if (type === 'bool') return { type, shape, data: bytes.map((byte) => Math.min(byte, 1)) };
  const { buffer, byteOffset } = bytes.byteOffset % width === 0 ? bytes : new Uint8Array(bytes);
  return { type, shape, data: new ARRAY_OF[type](buffer as ArrayBuffer, byteOffset, size) };
}

/** From a flat list. Floats may round; anything else is exact or an error. */
export function fromElements(type: ElementType, shape: number[], elements: unknown[]): WireTensor {
  if (type !== 'string') return toTensor({ type, shape, data: elements }) as WireTensor;
  if (elements.length !== sizeOf(shape)) {
    const reason = `The shape [${shape}] needs ${sizeOf(shape)} elements, but there are ${elements.length}.`;
    throw failure('tensor-mismatch', reason, 'Correct the shape or the data.');
  }
  const stray = elements.findIndex((element) => typeof element !== 'string' && !(element instanceof Uint8Array));
  if (stray >= 0)
    throw failure('tensor-mismatch', `Element ${stray} is not a string.`, 'Correct the type or the data.');
  return { type, shape, data: elements as Strings['data'] };
}

function splitStrings(bytes: Uint8Array, count: number): Uint8Array[] {
  const view = viewOf(bytes);
  const elements: Uint8Array[] = [];
  let end = 0;
  while (elements.length < count && end + LENGTH_BYTES <= bytes.length) {
    const start = end + LENGTH_BYTES;
    end = start + view.getUint32(end, true);
    elements.push(bytes.subarray(start, end));
  }
  if (elements.length === count && end === bytes.length) return elements;
  throw failure(
    'tensor-mismatch',
    `These ${bytes.length} bytes are not the ${count} elements that the shape says.`,
    'Put its length before each file or text, in 4 bytes, little-endian.',
  );
}

/** The result shares the tensor's memory where it can. */
export function toRaw({ type, data }: Tensor): Uint8Array {
  if (type === 'string') return joinStrings((data as string[]).map(toBytes));
  if (type === 'float16') {
    const halves = new DataView(new ArrayBuffer(data.length * 2));
    for (let i = 0; i < data.length; i++) setFloat16(halves, i * 2, data[i] as number, true);
    return new Uint8Array(halves.buffer);
  }
  const { buffer, byteOffset, byteLength } = data as Exclude<TensorData, string[]>;
  return new Uint8Array(buffer, byteOffset, byteLength);
}

function joinStrings(elements: Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(elements.reduce((sum, { length }) => sum + LENGTH_BYTES + length, 0));
  const view = viewOf(bytes);
  let offset = 0;
  for (const element of elements) {
    view.setUint32(offset, element.length, true);
    bytes.set(element, offset + LENGTH_BYTES);
    offset += LENGTH_BYTES + element.length;
  }
  return bytes;
}
