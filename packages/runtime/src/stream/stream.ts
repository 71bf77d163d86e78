import type { Fields, Timings } from '@inferloom/core';
import { checkOptions } from '@inferloom/core/check-options';
import { failure, InferloomError } from '@inferloom/core/errors';
import { addTimings } from '@inferloom/core/run/timings';
import { fieldsOf } from '@inferloom/core/values/kinds';
import type { StreamOptions } from '../api';
import type { Connection } from '../handle/connection';
import { type RunTarget, sendRun } from '../handle/run';
import type { Supervisor } from '../handle/supervisor';
import type { FrameRequest, LoadReply } from '../protocol';
import { untilAborted } from '../until-aborted';
import { BackgroundJobs, type Finished, nothingFinished } from './background';
import { openFrames, type SourceHost } from './frames';

export interface StreamParts extends RunTarget, SourceHost {
  second: Supervisor;
  finishLoading(): Promise<void>;
}

type Outputs = Record<string, unknown>;

/** The stream ends when a worker has crashed on this many consecutive frames. */
const MAX_CRASHES = 3;

let streamCount = 0;

const isCrash = (error: unknown): boolean =>
  error instanceof InferloomError && ['worker-failed', 'device-lost'].includes(error.code);

/** Runs a pipeline on one frame at a time, each the newest that the source has. */
export async function* streamFrames(
  source: unknown,
  options: StreamOptions<Outputs>,
  parts: StreamParts,
): AsyncGenerator<Outputs, void> {
  checkOptions(options, ['signal', 'inputs', 'everyFrame', 'clock', 'onTimings', 'onError']);
  const { signal, everyFrame = false, inputs = {}, clock, onError, onTimings } = options;
  const { main, second, disposed } = parts;
  const input = frameInput((main.loaded as LoadReply).inputs, inputs);
  const stop = new AbortController();
  const signals = signal ? [signal, disposed] : [disposed];
  for (const each of signals) each.throwIfAborted();

  const frames = openFrames(source, everyFrame, parts);
  const id = streamCount++;
  let frameCount = 0;
  let background = new BackgroundJobs();
  let connection: Connection | undefined;
  let deferred: Promise<unknown> = Promise.resolve();
  // A reader that has stopped asking for results may never reach the `finally`.
  const end = (error?: unknown): void => {
    if (stop.signal.aborted) return;
    stop.abort(signals.find((each) => each.aborted)?.reason ?? error);
    for (const each of signals) each.removeEventListener('abort', end);
    frames.close();
    background.cancel();
    void connection?.tell('endStream', id);
  };
  for (const each of signals) each.addEventListener('abort', end);

  /** After an early start, each new stream and worker loads the remaining models. A failure to load ends the stream. */
  function finishLoading(): void {
    if (main.loaded?.isLoading) parts.finishLoading().catch((error) => isCrash(error) || end(error));
  }
  finishLoading();

  /** Sends a frame with the finished deferred work, which it also puts in `taken`, and starts the work that the frame defers. */
  async function runFrame(image: unknown, taken: Finished): Promise<Outputs> {
    const start = performance.now();
    const time = clock?.() ?? start;
    if (clock) await untilAborted(deferred, stop.signal);
    const frameFor = (current: Connection): FrameRequest => {
      if (current !== connection) {
        // A new worker knows none of the old keys.
        background.cancel();
        background = new BackgroundJobs();
        connection = current;
        finishLoading();
      }
      const { arrivals } = Object.assign(taken, background.take());
      return { stream: id, moment: { frame: frameCount++, time, epoch: main.epoch }, arrivals };
    };
    const { outputs, timings, jobs } = await sendRun(parts, { ...inputs, [input]: image }, stop.signal, frameFor);
    const own = connection as Connection;
    deferred = Promise.all(
      jobs.map((job) => background.run(job, job.captured ? () => second.connect() : async () => own)),
    );
    onTimings?.(taken.timings.reduce<Timings>(addTimings, { totalMs: performance.now() - start, ...timings }));
    return outputs;
  }

  const crashes = { main: 0, second: 0 };
  const report = (error: unknown, worker: keyof typeof crashes): void => {
    stop.signal.throwIfAborted();
    if (!(error instanceof InferloomError) || (isCrash(error) ? ++crashes[worker] >= MAX_CRASHES : !onError))
      throw error;
    onError?.(error);
  };
  try {
    for (;;) {
      stop.signal.throwIfAborted();
      const next = frames.next();
      // A frame may be on its way here already.
      const frame = await untilAborted(next, stop.signal, () => next.then((late) => late?.release()).catch(() => {}));
      if (!frame) return;
      const finished = nothingFinished();
      const outputs = await runFrame(frame.image, finished)
        .catch((error) => (frame.wasMissed?.(error) ? undefined : report(error, 'main')))
        .finally(frame.release);
      if (finished.arrivals.length > 0) crashes.second = 0;
      // When a worker crashes, all its pending jobs fail with the same error.
      for (const error of new Set(finished.errors)) report(error, 'second');
      if (!outputs) continue;
      crashes.main = 0;
      yield outputs;
    }
  } finally {
    end();
  }
}

/** The one input that `inputs` leaves for the frames. */
function frameInput(kinds: Fields, given: Outputs): string {
  const open = fieldsOf(kinds).filter(({ name, optional }) => !optional && !Object.hasOwn(given, name));
  if (open[0] && open.length === 1) return open[0].name;
  const reason = `Frames fill one input, and this pipeline has ${open.length} to fill.`;
  throw failure('invalid-input', reason, 'Give all the others in the "inputs" option.');
}
