import { ARRAY_OF, type BaseKind, failure, isRecord } from '@inferloom/core';
import { itemCounter, tensorCounter } from '@inferloom/runtime/hosting/limits';
import { fromBase64 } from '../http/body';
import type { Limits } from '../limits';

/** In base64, of a GIF of one pixel. */
const SHORTEST_IMAGE = 32;

/** In JSON an image is its file in base64, bare or as a data URL. It is never a path or an address. */
export function readImage(part: unknown): unknown {
  if (isRecord(part) && typeof part.b64 === 'string') return fromBase64(part.b64);
  if (isRecord(part) && Array.isArray(part.data)) return { ...part, data: Uint8ClampedArray.from(part.data, Number) };
  if (typeof part !== 'string') return part;
  const start = /^data:[^,]{0,200};base64,/i.exec(part)?.[0];
  if (start) return fromBase64(part.slice(start.length));
  if (part.length >= SHORTEST_IMAGE && !/[.:\\]/.test(part)) return fromBase64(part);
  const remedy = 'Send the file itself, or in JSON its base64.';
  throw failure('invalid-image', 'The server reads no path and fetches no URL.', remedy);
}

const bytesOfElement = (type: unknown): number =>
  (typeof type === 'string' && ARRAY_OF[type as 'float32']?.BYTES_PER_ELEMENT) || 8;

/** Of nested arrays, whose rows may be typed arrays. They are read as 64-bit numbers. */
function countElements(part: unknown): number {
  if (Array.isArray(part)) return part.reduce((sum: number, row) => sum + countElements(row), 0);
  return ArrayBuffer.isView(part) ? (part as Uint8Array).length : 1;
}

/** For `mapParts`. It reads the images of one request, and counts them and its tensors against the limits. */
export function partReader(limits: Limits): (part: unknown, kind: BaseKind) => unknown {
  const [countTensor, countItem] = [tensorCounter(limits), itemCounter(limits)];
  return (part, kind) => {
    if (kind === 'image') {
      countItem();
      return readImage(part);
    }
    if (kind !== 'tensor' && kind !== 'vector') return part;
    if (ArrayBuffer.isView(part)) countTensor([part.byteLength], 1);
    else if (Array.isArray(part)) countTensor([countElements(part)], 8);
    else if (isRecord(part) && Array.isArray(part.shape)) countTensor(part.shape, bytesOfElement(part.type));
    return part;
  };
}
