// Tensors as the serving protocols carry them, and their bytes: little-endian, row-major and unpadded.

import { type ElementType, failure, joinBytes, sizeOf, type Tensor, toTensor } from '@inferloom/core';
import { dataViewOf, decodeElements, encodeElements, widthOf } from '@inferloom/graph/tensor/bytes';

/** Texts, files or JSON. Which it is depends on the input that they are sent to. */
export interface Strings {
  type: 'string';
  shape: number[];
  data: (string | Uint8Array)[];
}

export type WireTensor = Tensor<Exclude<ElementType, 'string'>> | Strings;

/** One tensor of a request. It is read only once its name and its size have been accepted. */
export interface InputTensor {
  name: string;
  type: ElementType;
  shape: number[];
  read(): WireTensor;
}

/** The type's name in KServe, such as FP32. */
export const datatypeOf = (type: ElementType): string =>
  type === 'string' ? 'BYTES' : type.replace('float', 'fp').toUpperCase();

const LENGTH_BYTES = 4;
const encoder = new TextEncoder();

export const toBytes = (element: string | Uint8Array): Uint8Array =>
  typeof element === 'string' ? encoder.encode(element) : element;

/** The result shares `bytes` where it can. The shape must have been counted against the limits. */
export function fromRaw(type: ElementType, shape: number[], bytes: Uint8Array): WireTensor {
  const size = sizeOf(shape);
  if (type === 'string') return { type, shape, data: splitStrings(bytes, size) };
  const width = widthOf(type);
  if (bytes.length !== size * width) {
    const reason = `${type} [${shape}] is ${size * width} bytes, but there are ${bytes.length}.`;
    throw failure('tensor-mismatch', reason, 'Correct the shape, the type or the data.');
  }
  return { type, shape, data: decodeElements(type, bytes) };
}

/** From a flat list. Floats may round; anything else is exact or an error. */
export function fromElements(type: ElementType, shape: number[], elements: unknown[]): WireTensor {
  if (type !== 'string') return toTensor({ type, shape, data: elements }) as WireTensor;
  if (elements.length !== sizeOf(shape)) {
    const reason = `The shape [${shape}] needs ${sizeOf(shape)} elements, but there are ${elements.length}.`;
    throw failure('tensor-mismatch', reason, 'Correct the shape or the data.');
  }
  const unexpected = elements.findIndex((element) => typeof element !== 'string' && !(element instanceof Uint8Array));
  if (unexpected >= 0)
    throw failure('tensor-mismatch', `Element ${unexpected} is not a string.`, 'Correct the type or the data.');
  return { type, shape, data: elements as Strings['data'] };
}

function splitStrings(bytes: Uint8Array, count: number): Uint8Array[] {
  const view = dataViewOf(bytes);
  const elements: Uint8Array[] = [];
  let end = 0;
  while (elements.length < count && end + LENGTH_BYTES <= bytes.length) {
    const start = end + LENGTH_BYTES;
    end = start + view.getUint32(end, true);
    elements.push(bytes.subarray(start, end));
  }
  if (elements.length === count && end === bytes.length) return elements;
  const reason = `These ${bytes.length} bytes are not the ${count} elements that the shape says.`;
  throw failure('tensor-mismatch', reason, 'Put its length before each file or text, in 4 bytes, little-endian.');
}

/** The result shares the tensor's memory where it can. */
export function toRaw({ type, data }: Tensor): Uint8Array {
  if (type !== 'string') return encodeElements({ type, data });
  const withLength = (bytes: Uint8Array): Uint8Array[] => [new Uint8Array(Uint32Array.of(bytes.length).buffer), bytes];
  return joinBytes((data as string[]).map(toBytes).flatMap(withLength));
}
