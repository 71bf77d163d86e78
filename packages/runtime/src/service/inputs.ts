import {
  type BaseKind,
  castTensor,
  checkImageSize,
  describeValue,
  type Fields,
  failure,
  fieldsOf,
  findMismatch,
  flattenAlpha,
  type Image,
  isRecord,
  locate,
  mapParts,
  toTensor,
} from '@inferloom/core';
import { readFileOrUrl } from '@inferloom/store/plain-files';
import type { Uploader } from './devices';
import type { Platform } from './platform';

export interface InputContext {
  platform: Platform;
  base: string;
  signal: AbortSignal;
  /** Set when images should go to the GPU. */
  uploader?: Uploader;
  /** Set for inputs from the network. It counts each image before it is decoded, and no path or URL is read. */
  admitImage?(width: number, height: number): Promise<void>;
  /** By how much an input's JPEG of this size may be reduced as it is decoded. */
  reduce?(input: string, width: number, height: number): number;
}

/** Turns what the caller passed into values of the declared kinds. The worker owns it, so it may be changed. */
export async function readInputs(
  given: Record<string, unknown>,
  kinds: Fields,
  context: InputContext,
): Promise<Record<string, unknown>> {
  const readPart = (name: string, part: unknown, kind: BaseKind): unknown => {
    if (kind === 'image') return readImage(name, part, context);
    if (kind === 'vector' && typeof part === 'object') return castTensor(toTensor(part), 'float32').data;
    return kind === 'tensor' ? toTensor(part) : part;
  };
  const entries = fieldsOf(kinds).map(async ({ name, kind, optional }) => {
    try {
      const value = await mapParts(given[name], kind, (part, base) => readPart(name, part, base));
      const mismatch = optional && value == null ? undefined : findMismatch(value, kind, name);
      if (mismatch) throw failure('invalid-input', mismatch, "Pass what the config's inputs declare.");
      return [name, value];
    } catch (thrown) {
      throw locate(thrown, { input: name }, 'invalid-input', 'Check the value.');
    }
  });
  return Object.fromEntries(await Promise.all(entries));
}

async function readImage(name: string, part: unknown, context: InputContext): Promise<Image> {
  const source = typeof part === 'string' && !context.admitImage ? await readLocation(part, context) : part;
  const uploaded = await context.uploader?.copy(source);
  if (uploaded) return uploaded;
  const reduce = (width: number, height: number): number => context.reduce?.(name, width, height) ?? 1;
  const image =
    isRecord(source) && ArrayBuffer.isView(source.data)
      ? flattenAlpha(await fromPixels(source, context))
      : await context.platform.decodeImage(source, context.admitImage, reduce);
  if (image?.storage) return image;
  if (image) return context.uploader?.write(image) ?? image;
  throw failure(
    'invalid-image',
    `This is ${describeValue(part)}, not a picture.`,
    'Pass the bytes of an image file, a Blob, a URL or { width, height, data }.',
  );
}

function readLocation(location: string, { platform: { store }, base, signal }: InputContext): Promise<Uint8Array> {
  return readFileOrUrl(store.resolve(location, base), store, {
    signal,
    // The caller can repeat the run, and a batch of dead links must not wait for retries of each.
    retries: 0,
    remedy: "Check the picture's address, and that its server allows this origin (CORS) if a page loads it.",
  });
}

/** Raw pixels of one, three or four bytes each: grey, RGB or RGBA. */
async function fromPixels(raw: Record<string, unknown>, { admitImage }: InputContext): Promise<Image> {
  const { width, height, data } = raw as unknown as Image;
  checkImageSize(width, height);
  await admitImage?.(width, height);
  const channels = data.length / (width * height);
  if (
    data.BYTES_PER_ELEMENT !== 1 ||
    ![1, 3, 4].includes(channels) ||
    !Number.isInteger(width) ||
    !Number.isInteger(height)
  ) {
    const reason = `A ${data.constructor.name} of ${data.length} is not the pixels of a ${width}×${height} picture.`;
    throw failure('invalid-image', reason, 'Give 4 bytes a pixel (RGBA), 3 (RGB) or 1 (grey).');
  }
  if (channels === 4) return { width, height, data: new Uint8ClampedArray(data.buffer, data.byteOffset, data.length) };
  const rgba = new Uint8ClampedArray(width * height * 4).fill(255);
  for (let pixel = 0; pixel < width * height; pixel++) {
    for (let c = 0; c < 3; c++) rgba[pixel * 4 + c] = data[channels === 3 ? pixel * 3 + c : pixel] as number;
  }
  return { width, height, data: rgba };
}
