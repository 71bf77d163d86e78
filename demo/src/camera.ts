import { make } from './dom';
import { type OnFault, SourceError } from './source';

/** By the name of the error from `getUserMedia`. */
const REFUSALS: Record<string, [title: string, advice: string]> = {
  NotAllowedError: [
    'The camera is blocked',
    'Allow it in the site settings beside the address bar, and in your system’s privacy settings. Then choose Start camera.',
  ],
  NotFoundError: ['No camera was found', 'Plug one in, then choose Start camera.'],
  NotReadableError: ['The camera is busy', 'Close any other app that is using it, then choose Start camera.'],
};
const OTHER = ['The camera did not start', 'Choose Start camera to try again, or use another browser.'] as const;

function refuse(error: Error): never {
  const [title, advice] = REFUSALS[error.name] ?? OTHER;
  throw new SourceError(title, advice, error);
}

export async function openCamera(
  signal: AbortSignal,
  onFault: OnFault,
): Promise<{ kind: 'camera'; element: HTMLVideoElement }> {
  if (!navigator.mediaDevices) {
    throw new SourceError('The camera needs a secure page', 'Open this page at an address that starts with https://.');
  }
  const stream = await navigator.mediaDevices
    .getUserMedia({ video: { facingMode: 'user', width: { ideal: 640 }, height: { ideal: 480 } } })
    .catch(refuse);

  const stop = (): void => {
    for (const track of stream.getTracks()) track.stop();
  };
  // The visitor may have opened a file while the browser was still asking.
  if (signal.aborted) stop();
  signal.throwIfAborted();
  signal.addEventListener('abort', stop);
  const onEnded = (): void =>
    onFault(new SourceError('The camera stopped', 'Check that it is plugged in, then choose Start camera.'));
  for (const track of stream.getTracks()) track.addEventListener('ended', onEnded, { signal });
  const element = make('video', { srcObject: stream, muted: true, playsInline: true, ariaLabel: 'Your camera' });
  await element.play().catch(refuse);
  return { kind: 'camera', element };
}
