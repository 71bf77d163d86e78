import { failure } from '@inferloom/core/errors';

export interface TakenFrame {
  image: unknown;
  /** Called once, when the frame has been run. */
  release(): void;
  /** Whether this failure only means that the source was between images. */
  wasMissed?(error: unknown): boolean;
}

/** Gives the newest frame each time that it is asked, waiting for one that it has not given yet. */
export interface Frames {
  /** `undefined` when there will be no more. */
  next(): Promise<TakenFrame | undefined>;
  /** Releases what it holds, and makes a waiting `next` give `undefined`. */
  close(): void;
}

/** What a platform adds to streams. */
export interface SourceHost {
  /** For the platform's own kinds of video; `undefined` for anything else. */
  openVideo?(source: unknown): Frames | undefined;
  nextTask(): Promise<void>;
}

/** Lets one reader wait until it is notified. */
export class Wakeup {
  #wake: (() => void) | undefined;

  readonly now = (): void => this.#wake?.();

  wait(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }
}

/** Bounds the draining of a closed stream, which would never end if it makes frames on demand. */
const MAX_QUEUED = 256;

const closeFrame = (frame: unknown): void => (frame as { close?(): void } | null | undefined)?.close?.();
const take = (image: unknown): TakenFrame => ({ image, release: () => closeFrame(image) });

export function openFrames(source: unknown, everyFrame: boolean, host: SourceHost): Frames {
  const video = host.openVideo?.(source);
  if (video) return video;
  const iterator = iteratorOf(source, host);
  // An iterator may be waiting for a frame that never comes, so its end is not waited for.
  const stop = (): void => void Promise.resolve(iterator.return?.()).catch(() => {});
  return everyFrame ? allFrames(iterator, stop) : newestFrames(iterator, stop, host);
}

/** Cancelling a stream throws its queue away, so the frames that are in it already are closed first. */
async function closeReader(reader: ReadableStreamDefaultReader, { nextTask }: SourceHost): Promise<void> {
  const readOne = (): Promise<boolean> =>
    reader.read().then(({ done, value }) => {
      closeFrame(value);
      return !done;
    });
  for (let count = 0; count < MAX_QUEUED && (await Promise.race([readOne(), nextTask()])); count++);
  await reader.cancel();
  reader.releaseLock();
}

function iteratorOf(source: unknown, host: SourceHost): AsyncIterator<unknown> {
  const given = source as Partial<ReadableStream & AsyncIterable<unknown> & Iterable<unknown>> | null | undefined;
  // Safari's streams are not iterable, and a reader can be cancelled in mid-read.
  const reader = given?.getReader?.() as ReadableStreamDefaultReader | undefined;
  if (reader) return { next: () => reader.read() as never, return: () => closeReader(reader, host) as never };
  const iterator = typeof source === 'object' && (given?.[Symbol.asyncIterator]?.() ?? given?.[Symbol.iterator]?.());
  if (iterator) return iterator as AsyncIterator<unknown>;
  throw failure(
    'invalid-input',
    'This is not a source of frames.',
    'Pass an async iterable of pictures or, in a page, a <video> or a MediaStream.',
  );
}

/** Asks for a frame only when the last has been run. */
function allFrames(iterator: AsyncIterator<unknown>, stop: () => void): Frames {
  let isClosed = false;
  return {
    async next() {
      const { done, value } = await iterator.next();
      if (isClosed) closeFrame(value);
      return done || isClosed ? undefined : take(value);
    },
    close() {
      isClosed = true;
      stop();
    },
  };
}

/** Drains the source as fast as it gives, and closes each frame that a newer one replaces. */
function newestFrames(iterator: AsyncIterator<unknown>, stop: () => void, { nextTask }: SourceHost): Frames {
  const wakeup = new Wakeup();
  let newest: TakenFrame | undefined;
  let end: { error?: unknown } | undefined;

  async function drain(): Promise<void> {
    while (!end) {
      const { done, value } = await iterator.next();
      if (done) return;
      if (end) return closeFrame(value);
      newest?.release();
      newest = take(value);
      wakeup.now();
      // A source that never waits would otherwise keep the worker's replies from being seen.
      await nextTask();
    }
  }
  const finish = (how: { error?: unknown }): void => {
    end ??= how;
    wakeup.now();
  };
  drain().then(
    () => finish({}),
    (error) => finish({ error }),
  );

  return {
    async next() {
      while (!newest && !end) await wakeup.wait();
      const frame = newest;
      newest = undefined;
      if (!frame && end && 'error' in end) throw end.error;
      return frame;
    },
    close() {
      if (!end) stop();
      newest?.release();
      newest = undefined;
      finish({});
    },
  };
}
