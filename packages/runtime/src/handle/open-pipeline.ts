import { failure, InferloomError, locate } from '@inferloom/core/errors';
import { isRecord } from '@inferloom/core/values/kinds';
import { transfer } from 'comlink';
import type { BaseOptions, Pipeline, RunOptions } from '../api';
import type { LoadReply, LoadRequest, RunReply } from '../protocol';
import { Connection, type StartWorker } from './connection';
import { type CaptureImage, type Owned, snapshotInputs } from './snapshot';

/** What a platform gives the handle. */
export interface Host extends Pick<LoadRequest, 'base' | 'modules'> {
  startWorker: StartWorker;
  captureImage: CaptureImage;
}

/** How long steps get to release what they hold before the worker is ended regardless. */
const DISPOSE_MS = 2000;

/** Starts a worker and loads the config in it. The handle replaces a worker that dies. */
// biome-ignore lint/suspicious/noExplicitAny: each platform narrows the backends
export async function openPipeline(config: unknown, given: BaseOptions<any>, host: Host): Promise<Pipeline> {
  const { onProgress, signal: loadSignal, ...options } = given;
  const request: LoadRequest = {
    config: withoutUrls(config),
    options: withoutUrls(options),
    base: host.base,
    modules: host.modules,
  };
  const isDisposed = new AbortController();
  let connection: Connection;
  let loading: Promise<unknown>;
  let loaded: LoadReply;
  let runs = 0;
  let disposal: Promise<void> | undefined;

  function connect(): Promise<unknown> {
    const opened = new Connection(host.startWorker, onProgress);
    connection = opened;
    loading = opened
      .call((service) => service.load(request))
      .then(
        (reply) => {
          loaded = reply;
        },
        async (thrown) => {
          // Only a value that cannot be cloned fails outside the worker.
          const error = locate(
            thrown,
            {},
            'invalid-config',
            "A config is plain data: put your steps in the worker's module.",
          );
          await opened.close(error);
          throw error;
        },
      );
    return loading;
  }

  async function send(inputs: unknown, id: number, stopped: () => boolean): Promise<RunReply | undefined> {
    const owned: Owned = [];
    try {
      const snapshot = await snapshotInputs(inputs, loaded.inputs, host.captureImage, owned);
      if (stopped()) return undefined;
      if (!connection.isOpen) void connect();
      const current = connection;
      await loading;
      if (stopped()) return undefined;
      return await current.call((service) => service.run(id, transfer(snapshot, owned as Transferable[])));
    } finally {
      // What moved to the worker is closed here already.
      for (const item of owned) if ('close' in item) item.close();
    }
  }

  async function run(inputs: unknown, { signal, onTimings }: RunOptions = {}): Promise<Record<string, unknown>> {
    const [start, id] = [performance.now(), runs++];
    const signals = [isDisposed.signal, signal];
    for (const each of signals) each?.throwIfAborted();
    const sent = send(inputs, id, () => signals.some((each) => each?.aborted));
    const reply = (await untilAborted(sent, signal, () => connection.cancel(id))) as RunReply | undefined;
    isDisposed.signal.throwIfAborted();
    const { outputs, timings } = reply as RunReply;
    onTimings?.({ totalMs: performance.now() - start, ...timings });
    return outputs;
  }

  async function dispose(): Promise<void> {
    const error = failure('disposed', 'The pipeline has been disposed.', 'Create another.');
    isDisposed.abort(error);
    const timer = setTimeout(() => connection.close(error), DISPOSE_MS);
    await connection.call((service) => service.dispose()).catch(() => {});
    clearTimeout(timer);
    await connection.close(error);
  }

  loadSignal?.throwIfAborted();
  await untilAborted(connect(), loadSignal, () => connection.close(loadSignal?.reason));
  return {
    run: (inputs, options) =>
      run(inputs, options).catch((thrown) => {
        throw thrown instanceof InferloomError && isDisposed.signal.aborted ? isDisposed.signal.reason : thrown;
      }),
    dispose: () => (disposal ??= dispose()),
    get backend() {
      return loaded.backend;
    },
    get inputs() {
      return loaded.inputs;
    },
  };
}

/** Rejects as soon as the signal fires, without waiting for the work to notice. */
function untilAborted<T>(work: Promise<T>, signal: AbortSignal | undefined, onAbort: () => void): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => {
      reject(signal?.reason);
      onAbort();
    };
    signal?.addEventListener('abort', abort, { once: true });
    work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', abort));
  });
}

/** A URL object cannot be cloned. They occur no deeper than `models.NAME.source`. */
function withoutUrls(value: unknown, depth = 3): unknown {
  if (value instanceof URL) return value.href;
  if (depth === 0 || !isRecord(value) || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, withoutUrls(member, depth - 1)]));
}
