import type { Allocate } from './host';

/** Large data goes to and from the cache in parts of this size, so that it is never copied whole. */
export const PART_BYTES = 4_000_000;
/** Below this, holding a file and its packed weights at once does no harm. */
const LARGE_BYTES = 128_000_000;

/** Puts a large file in a buffer that can shrink, where the runtime has those. Few of the platform's functions take one. */
export const allocateShrinkable: Allocate = (length) =>
  new Uint8Array(
    Reflect.construct(ArrayBuffer, [length, length < LARGE_BYTES ? {} : { maxByteLength: length }]),
    0,
    length,
  );

/** Only the readers of these formats take such a buffer. */
export const allocatorFor = (path: string, allocate: Allocate | undefined): Allocate | undefined =>
  /\.(onnx|safetensors)$/i.test(path) ? allocate : undefined;

export const isShrinkable = (buffer: ArrayBufferLike): buffer is ArrayBuffer & { resize(length: number): void } =>
  Reflect.get(buffer, 'resizable') === true;
