import type { Timings } from 'inferloom';
import { byId } from './dom';
import { formatMs, showStepTimes } from './graph';

/** Numbers that change with every frame cannot be read, so each is a mean over this long. */
const PERIOD_MS = 1000;

let recent: Timings[] = [];
let since = 0;
let frames = 0;
let timer: number | undefined;

function refresh(): void {
  const now = performance.now();
  if (timer !== undefined) byId('rate').textContent = ((1000 * recent.length) / (now - since)).toFixed(0);
  if (recent.length > 0) {
    byId('latency').textContent = formatMs(recent.reduce((sum, { totalMs }) => sum + totalMs, 0) / recent.length);
  }
  showStepTimes(recent);
  recent = [];
  since = now;
}

/** Starts from nothing, and gives what records a frame. A still has no rate. */
export function startMeters(isLive: boolean, signal: AbortSignal): (timings: Timings) => void {
  signal.addEventListener('abort', () => {
    clearInterval(timer);
    [timer, recent, frames] = [undefined, [], 0];
    refresh();
    byId('frames').textContent = '0';
    byId('rate').textContent = byId('latency').textContent = '–';
  });
  since = performance.now();
  // A timer, so that the rate falls to 0 when frames stop coming.
  if (isLive) timer = setInterval(refresh, PERIOD_MS);
  return (timings) => {
    recent.push(timings);
    byId('frames').textContent = String(++frames);
    if (!isLive) refresh();
  };
}
