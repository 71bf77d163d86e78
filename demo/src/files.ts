import { make } from './dom';
import { type Source, SourceError } from './source';

export const isVideo = (file: File): boolean => file.type.startsWith('video/');

export async function openFile(file: File, signal: AbortSignal): Promise<Source> {
  const src = URL.createObjectURL(file);
  signal.addEventListener('abort', () => URL.revokeObjectURL(src));
  try {
    return await (isVideo(file) ? openVideo(src, file, signal) : openPhoto(src, file));
  } catch {
    throw new SourceError(
      `This browser cannot open ${file.name}`,
      'Use a JPEG, PNG or WebP photo, or an MP4 or WebM video.',
    );
  }
}

async function openPhoto(src: string, file: File): Promise<Source> {
  const element = make('img', { src, alt: file.name, draggable: false });
  await element.decode();
  return { kind: 'photo', element, file };
}

async function openVideo(src: string, file: File, signal: AbortSignal): Promise<Source> {
  const element = make('video', { src, muted: true, loop: true, playsInline: true, ariaLabel: file.name });
  signal.addEventListener('abort', () => {
    // This lets go of the decoder.
    element.removeAttribute('src');
    element.load();
  });
  await element.play();
  // A browser that lacks the picture's codec still plays the sound.
  if (element.videoWidth === 0) throw new Error('The video has no picture.');
  return { kind: 'video', element };
}
