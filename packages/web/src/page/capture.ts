import { failure, type InferloomError, reasonOf } from '@inferloom/core/errors';
import { type Owned, tagOf } from '@inferloom/runtime/handle/snapshot';
import { framesHaveRotation } from '../frame-rotation';

const DRAWABLE = /^(HTML(Image|Video|Canvas)Element|OffscreenCanvas|ImageBitmap|VideoFrame)$/;

/** Takes a handle on an element's current image. Its pixels are read in the worker. */
export function captureImage(image: unknown, owned: Owned): Promise<ImageBitmap | VideoFrame | Blob> | undefined {
  const tag = tagOf(image);
  if (!DRAWABLE.test(tag)) return undefined;
  return capture(image, tag, owned).catch((thrown) => Promise.reject(explain(thrown, tag)));
}

async function capture(image: unknown, tag: string, owned: Owned): Promise<ImageBitmap | VideoFrame | Blob> {
  if (tag === 'HTMLImageElement') return captureElement(image as HTMLImageElement, owned);
  if (tag === 'HTMLVideoElement' && !framesHaveRotation()) return drawVideo(image as HTMLVideoElement, owned);
  if (!tag.includes('Video')) return toBitmap(image as ImageBitmapSource, owned);
  // A bitmap of a video would be converted from YUV here. A frame is only a handle.
  const frame = new VideoFrame(image as CanvasImageSource, { timestamp: 0 });
  owned.push(frame);
  return frame;
}

/** Phones store portrait videos sideways. Firefox turns one upright only when it is drawn, and not in a bitmap of it. */
async function drawVideo(video: HTMLVideoElement, owned: Owned): Promise<ImageBitmap> {
  // Drawing it now would give a blank image.
  if (video.readyState < video.HAVE_CURRENT_DATA) throw new DOMException('It has no frame yet', 'InvalidStateError');
  const canvas = new OffscreenCanvas(video.videoWidth, video.videoHeight);
  canvas.getContext('2d')?.drawImage(video, 0, 0);
  // Shrink the canvas to free its memory before the next collection.
  return toBitmap(canvas, owned).finally(() => Object.assign(canvas, { width: 0, height: 0 }));
}

/** Chromium decodes an `<img>` anew, on the main thread, to make a bitmap of it. Its file can go to the worker instead. */
async function captureElement(element: HTMLImageElement, owned: Owned): Promise<ImageBitmap | Blob> {
  if (!element.complete) await element.decode();
  const address = element.currentSrc;
  const file = element.naturalWidth > 0 ? await cachedFile(address) : undefined;
  if (file) return file;
  if (element.currentSrc !== address) throw new Error('Its source changed while it was being read');
  return toBitmap(element, owned, { colorSpaceConversion: 'none' });
}

/** Never goes to the network, which might answer with another image. */
async function cachedFile(address: string): Promise<Blob | undefined> {
  const isInline = /^(blob|data):/.test(address);
  if (!isInline && !address.startsWith(`${location.origin}/`)) return undefined;
  try {
    const response = await fetch(address, isInline ? {} : { mode: 'same-origin', cache: 'only-if-cached' });
    const file = await response.blob();
    return response.ok && /^image\/(jpeg|png|webp|avif)$/.test(file.type) ? file : undefined;
  } catch {
    return undefined;
  }
}

/** With no options this shares the source's pixels, and copies none. */
async function toBitmap(source: ImageBitmapSource, owned: Owned, options?: ImageBitmapOptions): Promise<ImageBitmap> {
  const bitmap = await createImageBitmap(source, options);
  try {
    // Transfer it here, so that a cross-origin bitmap fails now and not in `postMessage`.
    const moved = structuredClone(bitmap, { transfer: [bitmap] });
    owned.push(moved);
    return moved;
  } finally {
    bitmap.close();
  }
}

function explain(thrown: unknown, tag: string): InferloomError {
  if (['DataCloneError', 'SecurityError'].includes((thrown as Error).name)) {
    const remedy = 'Set crossorigin="anonymous" on the element, and have its server send Access-Control-Allow-Origin.';
    return failure(
      'invalid-image',
      'The picture is from another origin, so its pixels cannot be read.',
      remedy,
      thrown,
    );
  }
  const remedy =
    tag === 'HTMLImageElement'
      ? 'Check its src; with crossorigin set, its server must send Access-Control-Allow-Origin.'
      : 'Check that it has loaded, has a width and a height, and is not closed.';
  return failure('invalid-image', `The ${tag} has no picture to read: ${reasonOf(thrown)}`, remedy, thrown);
}
