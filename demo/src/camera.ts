import { make } from './dom';
import { messageOf } from './problem';
import { type Source, SourceError } from './source';

/** By the name of the error from `getUserMedia`. */
const REFUSALS: Record<string, [title: string, advice: string]> = {
  NotAllowedError: [
    'The camera is blocked',
    'Allow it in the site settings beside the address bar, and in your system’s privacy settings. Then choose Start camera.',
  ],
  NotFoundError: ['No camera was found', 'Plug one in, then choose Start camera.'],
  NotReadableError: ['The camera is busy', 'Close any other app that is using it, then choose Start camera.'],
};

export async function openCamera(signal: AbortSignal, onEnded: () => void): Promise<Source> {
  if (!navigator.mediaDevices) {
    throw new SourceError('The camera needs a secure page', 'Open this page over HTTPS, or on localhost.');
  }
  const stream = await navigator.mediaDevices
    .getUserMedia({ video: { facingMode: 'user', width: { ideal: 640 }, height: { ideal: 480 } } })
    .catch((error: Error) => {
      throw new SourceError(...(REFUSALS[error.name] ?? ['The camera did not start', messageOf(error)]));
    });

  const stop = (): void => {
    for (const track of stream.getTracks()) track.stop();
  };
  // The visitor may have opened a file while the browser was still asking.
  if (signal.aborted) stop();
  signal.throwIfAborted();
  signal.addEventListener('abort', stop);
  for (const track of stream.getTracks()) track.addEventListener('ended', onEnded, { signal });
  const element = make('video', { srcObject: stream, muted: true, playsInline: true, ariaLabel: 'Your camera' });
  await element.play();
  return { kind: 'camera', element };
}
