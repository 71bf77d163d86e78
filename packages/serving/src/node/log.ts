import type { Log } from '../events';

export const LOG_LEVELS = ['info', 'warn', 'error', 'off'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

const round = (ms: number | undefined): number | undefined => ms && Math.round(ms * 10) / 10;

/** One line of JSON an event. The lines of one turn of the event loop are written together, with one time. */
export function createLog(minLevel: LogLevel, stream: { write(text: string): unknown } = process.stdout): Log {
  let [waiting, time] = ['', ''];
  const flush = (): void => {
    if (waiting) stream.write(waiting);
    waiting = '';
  };
  process.on('exit', flush);
  const write: Log['write'] = (level, event, fields) => {
    if (LOG_LEVELS.indexOf(level) < LOG_LEVELS.indexOf(minLevel)) return;
    if (!waiting) {
      time = new Date().toISOString();
      setImmediate(flush);
    }
    waiting += `${JSON.stringify({ time, level, event, ...fields })}\n`;
  };
  return {
    write,
    request({ id, protocol, method, pipeline, version, status, code, reason, ms, queueMs, bodyBytes }) {
      const level = status === 500 ? 'error' : status > 500 || status === 429 ? 'warn' : 'info';
      const outcome = { status, code, reason, ms: round(ms), queueMs: round(queueMs), bodyBytes };
      write(level, 'request', { id, protocol, method, pipeline, version, ...outcome });
    },
  };
}
