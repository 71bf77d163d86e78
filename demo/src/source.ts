import { VisitorError } from './advice';
import type { AnimatedImage } from './animated-image';

/** What is on the stage. Whoever opens one gives a signal, and it is released when that aborts. */
export type Source =
  | { kind: 'camera'; element: HTMLVideoElement; playback?: undefined }
  | { kind: 'video'; element: HTMLVideoElement; playback: HTMLVideoElement }
  | { kind: 'animation'; element: HTMLCanvasElement; playback: AnimatedImage }
  | { kind: 'photo'; element: HTMLImageElement; playback?: undefined; file: Blob };

/** Why the stage is empty. */
export class SourceError extends VisitorError {
  constructor(
    readonly title: string,
    advice: string,
    cause?: unknown,
  ) {
    super(advice, { cause });
  }
}

/** Takes what ended a source after it had opened. */
export type OnFault = (error: SourceError) => void;

/** A paused video is treated as a photo: it sends no frames, yet it is the easiest place to name someone. */
export const isStill = ({ kind, playback }: Source): boolean => kind === 'photo' || Boolean(playback?.paused);

export function sizeOf({ kind, element }: Source): { width: number; height: number } {
  if (kind === 'photo') return { width: element.naturalWidth, height: element.naturalHeight };
  if (kind === 'animation') return { width: element.width, height: element.height };
  return { width: element.videoWidth, height: element.videoHeight };
}
