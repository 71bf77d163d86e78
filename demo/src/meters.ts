import type { Timings } from 'inferloom';
import { byId } from './dom';
import { formatMs, showStepTimes } from './graph';

/** Numbers that change with every frame cannot be read, so each is a mean over this long. */
const PERIOD_MS = 1000;

let recent: Timings[] = [];
let since = 0;
let frames = 0;
let sentInAll = 0;
let timer: number | undefined;

const sentBy = ({ network }: Timings): number => network?.sentBytes ?? 0;

/** Most frames send nothing, so a small mean keeps a decimal. */
const inKilobytes = (bytes: number): string => (bytes / 1000).toFixed(bytes > 0 && bytes < 10_000 ? 1 : 0);

function refresh(): void {
  const now = performance.now();
  if (timer !== undefined) byId('rate').textContent = ((1000 * recent.length) / (now - since)).toFixed(0);
  if (recent.length > 0) {
    const meanOf = (read: (timings: Timings) => number): number =>
      recent.reduce((sum, timings) => sum + read(timings), 0) / recent.length;
    byId('latency').textContent = formatMs(meanOf(({ totalMs }) => totalMs));
    byId('sent').textContent = inKilobytes(meanOf(sentBy));
  }
  showStepTimes(recent);
  recent = [];
  since = now;
}

/** All that has left for the server since the page opened, whichever picture it was of, and whether or not it was answered. */
export function countSent(bytes: number): void {
  sentInAll += bytes;
  byId('sent-in-all').textContent = inKilobytes(sentInAll);
}

/** Starts from nothing, and gives what records a frame. A still has no rate. */
export function startMeters(isLive: boolean, signal: AbortSignal): (timings: Timings) => void {
  signal.addEventListener('abort', () => {
    clearInterval(timer);
    [timer, recent, frames] = [undefined, [], 0];
    refresh();
    byId('frames').textContent = '0';
    for (const id of ['rate', 'latency', 'sent']) byId(id).textContent = '–';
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
