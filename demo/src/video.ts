// Opens a video file, and notices the ways in which a damaged one stops.
import { clockTime, make } from './dom';
import { isJumping } from './player';
import { type OnFault, type Source, SourceError } from './source';

/** A file on this device that keeps the player waiting this long will not go on. */
const STALL_SECONDS = 8;
/** A video that starts again this long before its stated end has lost the rest. */
const SHORTFALL_SECONDS = 1;

export const damageOf = (name: string, place: string): SourceError =>
  new SourceError(`${name} is damaged`, `It stops at ${place}. Copy or download it again, or choose another file.`);

/** Counts seconds one by one, so that a hidden tab or a busy page is not taken for a stall. */
function onStall(video: HTMLVideoElement, signal: AbortSignal, listener: () => void): void {
  let [time, seconds] = [-1, 0];
  const timer = setInterval(() => {
    const isWaiting = (video.seeking || !video.paused) && video.currentTime === time && !document.hidden;
    [time, seconds] = [video.currentTime, isWaiting ? seconds + 1 : 0];
    if (seconds === STALL_SECONDS) listener();
  }, 1000);
  signal.addEventListener('abort', () => clearInterval(timer));
}

/** A WebM that was cut short gives no error: it only starts again too soon. The listener gets the time that it reached. */
function onEarlyEnd(video: HTMLVideoElement, signal: AbortSignal, listener: (seconds: number) => void): void {
  const clock = (): number => performance.now() / 1000;
  // When the video would have begun, had it played straight through to here.
  let began = Number.NEGATIVE_INFINITY;
  const note = (): void => {
    began = clock() - video.currentTime;
  };
  note();
  for (const type of ['play', 'seeked']) video.addEventListener(type, note);
  function onSeeking(): void {
    const reached = clock() - began;
    const isLoop = video.currentTime === 0 && !video.paused && !isJumping();
    if (isLoop && reached < video.duration - SHORTFALL_SECONDS) listener(reached);
  }
  video.addEventListener('seeking', onSeeking, { signal });
}

/** A browser's own recordings do not state their length. It is found on seeking past the end. */
async function findDuration(video: HTMLVideoElement): Promise<void> {
  const seek = (time: number): Promise<unknown> =>
    new Promise((resolve) => {
      video.addEventListener('seeked', resolve, { once: true });
      video.currentTime = time;
    });
  await seek(Number.MAX_SAFE_INTEGER);
  await seek(0);
}

async function start(video: HTMLVideoElement): Promise<void> {
  await video.play();
  // A browser that lacks the picture's codec still plays the sound.
  if (video.videoWidth === 0) throw new Error('The video has no picture.');
  if (!Number.isFinite(video.duration)) await findDuration(video);
  video.loop = true;
  await video.play();
}

export async function openVideo(src: string, name: string, signal: AbortSignal, onFault: OnFault): Promise<Source> {
  const element = make('video', { src, muted: true, playsInline: true, ariaLabel: name });
  signal.addEventListener('abort', () => {
    // This lets go of the decoder.
    element.removeAttribute('src');
    element.load();
  });
  let onDamage: (seconds: number) => void;
  element.addEventListener('error', () => onDamage(element.currentTime), { signal });
  onStall(element, signal, () => onDamage(element.currentTime));
  await new Promise((resolve, reject) => {
    onDamage = reject;
    start(element).then(resolve, reject);
  });
  onDamage = (seconds) => onFault(damageOf(name, clockTime(seconds)));
  onEarlyEnd(element, signal, onDamage);
  return { kind: 'video', element, playback: element };
}
