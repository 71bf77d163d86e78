/** What is on the stage. Whoever opens one gives a signal, and it is released when that aborts. */
export type Source =
  { kind: 'camera' | 'video'; element: HTMLVideoElement } | { kind: 'photo'; element: HTMLImageElement; file: File };

/** Why the stage is empty. */
export class SourceError extends Error {
  constructor(
    readonly title: string,
    advice: string,
  ) {
    super(advice);
  }
}

/** A paused video is treated as a photo: it sends no frames, yet it is the easiest place to name someone. */
export const isStill = ({ kind, element }: Source): boolean => kind === 'photo' || (kind === 'video' && element.paused);

export function sizeOf({ kind, element }: Source): { width: number; height: number } {
  return kind === 'photo'
    ? { width: element.naturalWidth, height: element.naturalHeight }
    : { width: element.videoWidth, height: element.videoHeight };
}
