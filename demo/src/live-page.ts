// What the smaller camera pages share: the camera, the status line, and a way back after any fault.
import { openCamera } from './camera';
import { byId, setText } from './dom';
import { showProblem } from './problem';
import { SourceError } from './source';

export const say = (text: string): void => setText(byId('status'), text);

/** Runs `work` on the camera. The signal aborts when either fails, and the visitor can then start again. */
export async function runOnCamera(
  work: (video: HTMLVideoElement, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const stop = new AbortController();
  function fail(error: unknown): void {
    if (stop.signal.aborted) return;
    stop.abort();
    // The last picture must not pass for a live one.
    for (const canvas of byId('view').querySelectorAll('canvas')) canvas.width += 0;
    byId('view').querySelector('video')?.remove();
    say('The camera is off.');
    const title = error instanceof SourceError ? error.title : 'The model stopped, or did not load';
    const label = error instanceof SourceError ? 'Start camera' : undefined;
    showProblem(title, error, { label, retry: () => runOnCamera(work) });
  }
  say('Waiting for the camera…');
  await openCamera(stop.signal, fail)
    .then(({ element }) => work(element, stop.signal))
    .catch(fail);
}
