import { ARRAY_OF, type ElementType, sizeOf, type TensorData } from '@inferloom/core';
import type { Constant, QuantisedBlocks } from './graph';

export type Numbers = Exclude<TensorData, string[]>;

export const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);

/** A constant that is a view of `data`. */
export const constantOf = (type: ElementType, shape: number[], data: ArrayBufferView): Constant => ({
  type,
  shape,
  bytes: bytesOf(data),
});

/**
 * A constant's elements: a view where they are aligned, and else a new copy on each call. Do not change them.
 * `undefined` for float16, strings and ONNX's other types, and when the bytes do not fit the shape.
 */
export function elementsOf(constant: Constant | undefined): Numbers | undefined {
  if (!constant) return undefined;
  const { type, shape, bytes, blocks } = constant;
  const length = sizeOf(shape);
  if (blocks) return blockReader(blocks)(0, new Float32Array(length));
  if (!bytes || typeof type === 'number' || type === 'string' || type === 'float16') return undefined;
  const Elements = ARRAY_OF[type];
  if (bytes.length !== length * Elements.BYTES_PER_ELEMENT) return undefined;
  const aligned = bytes.byteOffset % Elements.BYTES_PER_ELEMENT ? new Uint8Array(bytes) : bytes;
  return new Elements(aligned.buffer as ArrayBuffer, aligned.byteOffset, length);
}

export const floatsOf = (constant: Constant | undefined): Float32Array | undefined =>
  constant?.type === 'float32' ? (elementsOf(constant) as Float32Array | undefined) : undefined;

/** For a small constant, such as a shape or a list of axes. */
export function numbersOf(constant: Constant | undefined): number[] | undefined {
  const elements = elementsOf(constant);
  return elements && Array.from(elements as ArrayLike<number | bigint>, Number);
}

/** Fills `into` with the elements from index `start` on, and returns it. */
export type FloatReader = (start: number, into: Float32Array) => Float32Array;

/** Reads a float32 constant a part at a time, so that large weights are never copied or unpacked whole. */
export function floatReader({ bytes = new Uint8Array(), blocks }: Constant): FloatReader {
  if (blocks) return blockReader(blocks);
  return (start, into) => {
    bytesOf(into).set(bytes.subarray(start * 4, start * 4 + into.byteLength));
    return into;
  };
}

function blockReader(blocks: QuantisedBlocks): FloatReader {
  const { axis, size } = blocks;
  const { shape } = blocks.codes;
  const [length = 0, inner] = [shape[axis], sizeOf(shape.slice(axis + 1))];
  const count = Math.ceil(length / size);
  const [codes, zeros] = [blocks.codes, blocks.zeros].map(elementsOf) as [Uint8Array, Uint8Array | undefined];
  const scales = elementsOf(blocks.scales) as Float32Array;
  return (start, into) => {
    for (let at = 0; at < into.length; ) {
      const line = Math.floor((start + at) / inner);
      const along = line % length;
      const index = (Math.floor(line / length) * count + Math.floor(along / size)) * inner + ((start + at) % inner);
      const [scale, zero] = [scales[index] as number, zeros?.[index] ?? 0];
      // Along the last axis, a block's elements lie side by side.
      const end = Math.min(into.length, at + (inner > 1 ? 1 : Math.min(size - (along % size), length - along)));
      for (; at < end; at++) into[at] = ((codes[start + at] as number) - zero) * scale;
    }
    return into;
  };
}
