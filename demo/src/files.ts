import { AnimatedImage } from './animated-image';
import { make } from './dom';
import { type OnFault, type Source, SourceError } from './source';
import { damageOf, openVideo } from './video';

/** A browser gets a file's type from the system, which may know none for a video that the browser plays. */
export const isVideo = ({ type, name }: File): boolean =>
  type.startsWith('video/') || /\.(m4v|mkv|mov|mp4|ogv|webm)$/i.test(name);

function urlOf(file: Blob, signal: AbortSignal): string {
  const url = URL.createObjectURL(file);
  signal.addEventListener('abort', () => URL.revokeObjectURL(url));
  return url;
}

export async function openFile(file: File, signal: AbortSignal, onFault: OnFault): Promise<Source> {
  try {
    if (isVideo(file)) return await openVideo(urlOf(file, signal), file.name, signal, onFault);
    return await openImage(file, signal, onFault);
  } catch {
    throw new SourceError(
      `This browser cannot open ${file.name}`,
      'It may be damaged. Use a JPEG, PNG, WebP or GIF picture, or an MP4 or WebM video.',
    );
  }
}

async function openImage(file: File, signal: AbortSignal, onFault: OnFault): Promise<Source> {
  let playback: AnimatedImage | undefined;
  try {
    playback = await AnimatedImage.open(file, signal);
  } catch {
    // It may move, and cannot be played here. Its first frame at least stays under the boxes.
    const photo = await openPhoto(file, file.name, signal);
    const isStill = file.type === 'image/jpeg' && !('ImageDecoder' in globalThis);
    return isStill ? photo : openPhoto(await firstFrameOf(photo.element), file.name, signal);
  }
  if (!playback) return openPhoto(file, file.name, signal);
  playback.canvas.ariaLabel = file.name;
  playback.addEventListener('error', () => onFault(damageOf(file.name, `frame ${playback.currentTime + 1}`)), {
    signal,
  });
  return { kind: 'animation', element: playback.canvas, playback };
}

async function openPhoto(file: Blob, alt: string, signal: AbortSignal): Promise<Source & { kind: 'photo' }> {
  const element = make('img', { src: urlOf(file, signal), alt, draggable: false });
  await element.decode();
  return { kind: 'photo', element, file };
}

function firstFrameOf(image: HTMLImageElement): Promise<Blob> {
  const canvas = new OffscreenCanvas(image.naturalWidth, image.naturalHeight);
  canvas.getContext('2d')?.drawImage(image, 0, 0);
  return canvas.convertToBlob();
}
