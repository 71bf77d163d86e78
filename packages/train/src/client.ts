// `train()`, on the caller's thread.
import { choice, failure, InferloomError, options, reasonOf, validOptions } from '@inferloom/core';
import type { StartWorker } from '@inferloom/runtime/handle/connection';
import * as z from 'zod/mini';
import type { TrainProgress } from './fit';
import type { Job, JobEvent } from './protocol';
import type { Trained } from './report';
import { batchOf, type ColumnOptions, type TrainData } from './rows';
import { SETTINGS, type TrainSettings } from './settings';

export interface TrainOptions extends TrainSettings, ColumnOptions {
  /** Called after each epoch, and about ten times a second within a long one. */
  onProgress?(progress: TrainProgress): void;
  /** Ends the training at once. The promise rejects with the signal's reason. */
  signal?: AbortSignal;
}

/**
 * Trains a dense network in a worker, and gives it as an ONNX file.
 *
 * @example
 * const { model, heldOut } = await train(customers, { label: 'churned' });
 * const { model, labels } = await train({ vectors: embeddings, labels: names });
 */
export type Train = (data: TrainData, options?: TrainOptions) => Promise<Trained>;

function checkOptions(given: unknown): TrainOptions {
  const names = z.optional(z.array(z.string()));
  const schema = options({
    ...SETTINGS,
    label: z.optional(z.string()),
    columns: names,
    ignore: names,
    categories: names,
    missing: z.optional(z.union([z.number(), choice('mean')])),
    onProgress: z.optional(z.custom((value) => typeof value === 'function', 'This is not a function.')),
    signal: z.optional(z.instanceof(AbortSignal, { error: 'This is not an AbortSignal.' })),
  });
  return validOptions(schema, given) as TrainOptions;
}

export function trainWith(startWorker: StartWorker): Train {
  return async (data, given = {}) => {
    const { onProgress, signal, label, columns, ignore, categories, missing, ...settings } = checkOptions(given);
    signal?.throwIfAborted();
    const { batch, notices } = batchOf(data, { label, columns, ignore, categories, missing });
    const trained = await runInWorker(startWorker, { batch, settings }, { onProgress, signal });
    return { ...trained, notices: [...notices, ...trained.notices] };
  };
}

function runInWorker(startWorker: StartWorker, job: Job, { onProgress, signal }: TrainOptions): Promise<Trained> {
  return new Promise((resolve, reject) => {
    let isOver = false;
    const finish = (settle: () => void): void => {
      if (isOver) return;
      isOver = true;
      signal?.removeEventListener('abort', abort);
      void worker.terminate().then(settle, settle);
    };
    const fail = (error: unknown): void => finish(() => reject(error));
    const abort = (): void => fail(signal?.reason);
    const worker = startWorker((reason, cause) => fail(failure('worker-failed', reason, 'Try again.', cause)));
    signal?.addEventListener('abort', abort);
    worker.endpoint.addEventListener('message', (message) => {
      const event = (message as MessageEvent<JobEvent>).data;
      if ('trained' in event) return finish(() => resolve(event.trained));
      if ('error' in event) return fail(InferloomError.fromJSON(event.error));
      try {
        if (!isOver) onProgress?.(event.progress);
      } catch (thrown) {
        fail(failure('invalid-options', `onProgress threw: ${reasonOf(thrown)}`, 'Correct the listener.', thrown));
      }
    });
    const { columns, label } = job.batch;
    const buffers = [...columns, label].flatMap((column) => ('numbers' in column ? column.numbers.buffer : []));
    worker.endpoint.postMessage(job, buffers as ArrayBuffer[]);
  });
}
