// Pause, and the slider that seeks.
import { byId, clockTime, setText } from './dom';
import type { Source } from './source';

const pause = byId('pause');
const slider = byId<HTMLInputElement>('position');
let shown: Source | undefined;
let isSeeking = false;
let onChange: () => void;

/** Called when the video pauses or plays, and before and after the visitor seeks. Not when it starts again by itself. */
export function onPlayerChange(listener: () => void): void {
  onChange = listener;
}

/** The picture is about to jump, so whatever is found in it now would be out of date. */
export const isJumping = (): boolean => isSeeking;

function refresh(): void {
  if (!shown?.playback) return;
  const { paused, currentTime, duration } = shown.playback;
  const length = Number.isFinite(duration) ? duration : currentTime;
  const isInFrames = shown.kind === 'animation';
  const [now, end] = [currentTime, length].map((time) => (isInFrames ? time + 1 : clockTime(time)));
  setText(pause, paused ? 'Play' : 'Pause');
  setText(byId('time'), `${now} / ${end}`);
  slider.ariaValueText = `${isInFrames ? 'Frame ' : ''}${now} of ${end}`;
  Object.assign(slider, { max: length, step: isInFrames ? 1 : 'any' });
  if (!isSeeking) slider.valueAsNumber = currentTime;
}

export function showPlayer(source: Source | undefined): void {
  [shown, isSeeking] = [source, false];
  byId('player').hidden = !source?.playback;
  const listen = (type: string, listener: () => void): void =>
    source?.playback?.addEventListener(type, () => source === shown && listener());
  for (const type of ['play', 'pause', 'timeupdate', 'durationchange']) listen(type, refresh);
  for (const type of ['play', 'pause']) listen(type, onChange);
  listen('seeked', () => {
    // A slider that is dragged may have begun the next seek.
    if (!isSeeking || (shown?.kind === 'video' && shown.playback.seeking)) return;
    isSeeking = false;
    onChange();
  });
  refresh();
}

function seekVideo(video: HTMLVideoElement): void {
  // At its very end, a video that loops shows its first frame.
  video.currentTime = Math.min(slider.valueAsNumber, Number(slider.max) - 0.001);
  // "seeked" may come before the new frame can be read. A paused video has no later frame to correct the boxes.
  video.requestVideoFrameCallback(() => video === shown?.playback && video.paused && !isSeeking && onChange());
}

pause.addEventListener('click', () => {
  // A play that is cut short by the next file rejects, and needs no report.
  if (shown?.playback?.paused) shown.playback.play().catch(() => {});
  else shown?.playback?.pause();
});

slider.addEventListener('input', () => {
  if (!shown?.playback) return;
  isSeeking = true;
  if (shown.kind === 'video') seekVideo(shown.playback);
  else shown.playback.currentTime = slider.valueAsNumber;
  refresh();
  onChange();
});
