import { failure, type InferloomError } from '@inferloom/core/errors';
import type { WireGuard } from '@inferloom/core/values/wire';
import type { WorkLimits } from './protocol';

export const overLimit = (reason: string, flag: string): InferloomError =>
  failure('over-limit', reason, `Send less, or raise the server's ${flag}.`);

const [QUOTE, BACKSLASH, COMMA, OPEN, CLOSE] = [0x22, 0x5c, 0x2c, 0x7b, 0x7d];
/** Sets the one bit in which "[" and "]" differ from "{" and "}". */
const CURLY = 0x20;

/** Parsed JSON can take twenty times its size, and what reads it recurses. So it is measured first. */
export function checkJson(json: Uint8Array, { maxNesting, maxValues }: WorkLimits): void {
  let [depth, values] = [0, 0];
  for (let i = 0; i < json.length; i++) {
    const byte = json[i] as number;
    if (byte === QUOTE) {
      for (i++; i < json.length && json[i] !== QUOTE; i++) if (json[i] === BACKSLASH) i++;
    } else if ((byte | CURLY) === CLOSE) {
      depth--;
    } else if (byte === COMMA || (byte | CURLY) === OPEN) {
      if (byte !== COMMA && ++depth > maxNesting)
        throw overLimit(`The JSON is nested over ${maxNesting} deep.`, '--max-nesting');
      if (++values > maxValues)
        throw overLimit(`The JSON has over ${maxValues} values.`, '--max-values, or use a binary form');
    }
  }
}

export function checkItems(count: number, { maxItems }: WorkLimits): void {
  if (count > maxItems) throw overLimit(`There are ${count} items, over the limit of ${maxItems}.`, '--max-items');
}

/** Counts the pixels of one request. */
export function pixelCounter({ maxPixels }: WorkLimits): (width: number, height: number) => void {
  let pixels = 0;
  return (width, height) => {
    pixels += width * height;
    if (pixels <= maxPixels) return;
    throw overLimit(
      `With a ${width}×${height} picture, the request is over the limit of ${maxPixels / 1e6} megapixels.`,
      '--max-pixels',
    );
  };
}

/** Counts the images of one request. Each takes a decoder's time, however few its pixels. */
export function itemCounter({ maxItems }: WorkLimits): () => void {
  let images = 0;
  return () => {
    if (++images > maxItems) throw overLimit(`There are over ${maxItems} pictures.`, '--max-items');
  };
}

/** Counts the bytes of one request's tensors. A long side counts even beside a side of 0, since it can be split. */
export function tensorCounter({ maxTensorBytes }: WorkLimits): (shape: readonly number[], bytesEach: number) => void {
  let bytes = 0;
  return (shape, bytesEach) => {
    if (!shape.every((side) => Number.isInteger(side) && side >= 0))
      throw failure('invalid-input', 'This is not a shape.', 'Give whole numbers of 0 or more.');
    bytes += shape.reduce((size, side) => size * Math.max(side, 1), bytesEach);
    if (bytes <= maxTensorBytes) return;
    const reason = `With one of [${shape.slice(0, 8)}], the request's tensors are over the limit of ${maxTensorBytes / 1e6} MB.`;
    throw overLimit(reason, '--max-tensor-mb');
  };
}

/** `share` is how much of its size a value counts for each further use. */
export function wireGuard(limits: WorkLimits, share = 1): WireGuard {
  const [countRepeat, countPlanes] = [tensorCounter(limits), tensorCounter(limits)];
  return {
    header: (json) => checkJson(json, limits),
    picture: pixelCounter(limits),
    repeat: (bytes) => countRepeat([bytes], share),
    planes: (shape) => countPlanes(shape, Float32Array.BYTES_PER_ELEMENT),
    // Each by itself, since items may share one, and its elements are in the body.
    tensor: (shape) => tensorCounter(limits)(shape, 1),
  };
}
