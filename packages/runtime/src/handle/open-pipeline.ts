import { checkOptions } from '@inferloom/core/check-options';
import { mapValues } from '@inferloom/core/collections';
import { failure } from '@inferloom/core/errors';
import { isRecord } from '@inferloom/core/values/kinds';
import type { BaseOptions, Pipeline } from '../api';
import type { LoadReply, LoadRequest } from '../protocol';
import type { SourceHost } from '../stream/frames';
import { streamFrames } from '../stream/stream';
import { untilAborted } from '../until-aborted';
import type { StartWorker } from './connection';
import { Placements } from './placements';
import { sendRun } from './run';
import type { CaptureImage } from './snapshot';
import { Supervisor } from './supervisor';

/** What a platform gives the handle. */
export interface Host extends Pick<LoadRequest, 'base' | 'modules'>, SourceHost {
  startWorker: StartWorker;
  captureImage: CaptureImage;
}

/** Starts a worker and loads the config in it, and a second one if a stream's deferred steps need it. */
// biome-ignore lint/suspicious/noExplicitAny: each platform narrows the backends
export async function openPipeline(config: unknown, given: BaseOptions<any>, host: Host): Promise<Pipeline> {
  if (typeof config === 'function')
    throw failure('invalid-config', 'The config is a function.', 'Call it, as in createPipeline(faces()).');
  checkOptions(given);
  const { onProgress, onRestart, onPlacement, onSend, signal, ...options } = given;
  const token = typeof options.server?.token === 'function' ? options.server.token : undefined;
  const request = {
    config: withoutUrls(config),
    options: withoutUrls(token ? { ...options, server: { ...options.server, token: true } } : options),
    base: host.base,
    modules: host.modules,
  };
  const placements = new Placements((placement) => queueMicrotask(() => onPlacement?.(placement)));
  const watchers = { onProgress, onRestart, onSend, onPlacement: placements.note.bind(placements), token };
  const main = new Supervisor(host.startWorker, () => request, watchers);
  const loaded = (): LoadReply => main.loaded as LoadReply;
  // The second worker's first load only reads the cache, and the first has already reported that progress.
  let isReady = false;
  const second = new Supervisor(
    host.startWorker,
    () => ({ ...request, configText: loaded().configText, isLater: true, deferredOnly: true }),
    { ...watchers, onProgress: (progress) => isReady && onProgress?.(progress) },
  );
  const finish = async (): Promise<void> => {
    await main.finishLoading();
    if (loaded().needsSecondWorker) await second.connect();
    isReady = true;
  };
  let ready = Promise.resolve();
  const load = async (): Promise<void> => {
    await main.connect();
    ready = finish();
    if (options.early) ready.catch(() => {});
    else await ready;
  };
  signal?.throwIfAborted();
  await untilAborted(load(), signal).catch(async (thrown) => {
    const closing = Promise.all([main.close(thrown), second.close(thrown)]);
    if (!signal?.aborted) await closing;
    throw thrown;
  });

  const disposed = new AbortController();
  const parts = { ...host, main, second, finishLoading: finish, disposed: disposed.signal };
  let disposal: Promise<unknown> | undefined;
  return {
    async run(inputs, runOptions = {}) {
      checkOptions(runOptions, ['signal', 'onTimings', 'onTrace']);
      const { signal: stop, onTimings, onTrace } = runOptions;
      const start = performance.now();
      const { outputs, timings } = await sendRun(parts, inputs, stop, undefined, onTrace);
      onTimings?.({ totalMs: performance.now() - start, ...timings });
      return outputs;
    },
    stream: (source, streamOptions = {}) => streamFrames(source, streamOptions, parts),
    async dispose() {
      const error = failure('disposed', 'The pipeline has been disposed.', 'Create another.');
      disposed.abort(error);
      disposal ??= Promise.all([main.dispose(error), second.dispose(error)]);
      await disposal;
    },
    ready,
    get placements() {
      return placements.all;
    },
    get backend() {
      return loaded().backend;
    },
    get notices() {
      return loaded().notices;
    },
    inputs: loaded().inputs,
    graph: loaded().graph,
  };
}

/** A URL object cannot be cloned. They occur no deeper than `models.NAME.source`. */
export function withoutUrls(value: unknown, depth = 3): unknown {
  if (value instanceof URL) return value.href;
  if (depth === 0 || !isRecord(value) || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return mapValues(value, (member) => withoutUrls(member, depth - 1));
}
