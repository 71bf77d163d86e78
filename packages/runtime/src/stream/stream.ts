import type { Fields, Timings } from '@inferloom/core';
import { checkOptions } from '@inferloom/core/check-options';
import { failure, InferloomError } from '@inferloom/core/errors';
import { addTimings } from '@inferloom/core/run/timings';
import { fieldsOf } from '@inferloom/core/values/kinds';
import type { StreamOptions } from '../api';
import type { Connection } from '../handle/connection';
import type { Runner } from '../handle/runner';
import type { Supervisor } from '../handle/supervisor';
import type { FrameRequest, LoadReply } from '../protocol';
import { untilAborted } from '../until-aborted';
import { BackgroundJobs, type Finished } from './background';
import { openFrames, type SourceHost } from './frames';

export interface StreamParts {
  host: SourceHost;
  runner: Runner;
  main: Supervisor;
  second: Supervisor;
  finishLoading(): Promise<void>;
  disposed: AbortSignal;
}

type Outputs = Record<string, unknown>;

/** The stream ends when a worker has crashed on this many consecutive frames. */
const MAX_CRASHES = 3;

const isCrash = (error: unknown): boolean =>
  error instanceof InferloomError && ['worker-failed', 'device-lost'].includes(error.code);

/** Runs a pipeline on one frame at a time, each the newest that the source has. */
export async function* streamFrames(
  source: unknown,
  options: StreamOptions<Outputs>,
  parts: StreamParts,
): AsyncGenerator<Outputs, void> {
  checkOptions(options, ['signal', 'inputs', 'everyFrame', 'onTimings', 'onError']);
  const { signal, everyFrame = false, inputs = {}, onError } = options;
  const { host, main, disposed } = parts;
  const input = frameInput((main.loaded as LoadReply).inputs, inputs);
  const stop = new AbortController();
  const signals = signal ? [signal, disposed] : [disposed];
  for (const each of signals) each.throwIfAborted();

  const frames = openFrames(source, everyFrame, host);
  const runner = new FrameRunner(parts, options, stop.signal, finishLoading);
  // A reader that has stopped asking for results may never reach the `finally`.
  const end = (error?: unknown): void => {
    if (stop.signal.aborted) return;
    stop.abort(signals.find((each) => each.aborted)?.reason ?? error);
    for (const each of signals) each.removeEventListener('abort', end);
    frames.close();
    runner.close();
  };
  for (const each of signals) each.addEventListener('abort', end);

  /** After an early start, each new stream and worker loads the remaining models. A failure to load ends the stream. */
  function finishLoading(): void {
    if (main.loaded?.isLoading) parts.finishLoading().catch((error) => isCrash(error) || end(error));
  }
  finishLoading();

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
      const outputs = await runner
        .run({ ...inputs, [input]: frame.image })
        .catch((error) => (frame.wasMissed?.(error) ? undefined : report(error, 'main')))
        .finally(frame.release);
      const { errors, arrivals } = runner.takeFinished();
      if (arrivals.length > 0) crashes.second = 0;
      // When a worker crashes, all its pending jobs fail with the same error.
      for (const error of new Set(errors)) report(error, 'second');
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

/** Sends a stream's frames, and carries its deferred work from one to the next. */
class FrameRunner {
  readonly #parts: StreamParts;
  readonly #options: StreamOptions<Outputs>;
  readonly #signal: AbortSignal;
  readonly #onNewWorker: () => void;
  readonly #id: number;
  #background = new BackgroundJobs();
  #connection: Connection | undefined;
  #frames = 0;
  #finished: Finished | undefined;

  constructor(parts: StreamParts, options: StreamOptions<Outputs>, signal: AbortSignal, onNewWorker: () => void) {
    this.#onNewWorker = onNewWorker;
    this.#parts = parts;
    this.#options = options;
    this.#signal = signal;
    this.#id = parts.runner.nextId();
  }

  async run(inputs: Outputs): Promise<Outputs> {
    const { runner, main, second } = this.#parts;
    const time = performance.now();
    const frameFor = (connection: Connection): FrameRequest => {
      if (connection !== this.#connection) {
        // A new worker knows none of the old keys.
        this.#background.cancel();
        this.#background = new BackgroundJobs();
        this.#connection = connection;
        this.#onNewWorker();
      }
      const finished = this.#background.take();
      this.#finished = finished;
      return {
        stream: this.#id,
        moment: { frame: this.#frames++, time, epoch: main.epoch },
        arrivals: finished.arrivals,
      };
    };
    const { outputs, timings, jobs } = await runner.run(inputs, this.#signal, frameFor);
    const connection = this.#connection as Connection;
    for (const job of jobs)
      this.#background.start(runner.nextId(), job, job.captured ? () => second.connect() : async () => connection);
    this.#options.onTimings?.(
      (this.#finished?.timings ?? []).reduce<Timings>(addTimings, { totalMs: performance.now() - time, ...timings }),
    );
    return outputs;
  }

  /** The deferred work that came in with the last frame. */
  takeFinished(): Finished {
    const finished = this.#finished ?? { arrivals: [], timings: [], errors: [] };
    this.#finished = undefined;
    return finished;
  }

  close(): void {
    this.#background.cancel();
    this.#connection?.endStream(this.#id);
  }
}
