import { setImmediate } from 'node:timers/promises';
import { failure } from '@inferloom/core/errors';
import type { Backend } from '@inferloom/engines/opened';
import type { PackOptions } from '@inferloom/packs/types';
import type { BaseOptions, CreatePipeline } from '@inferloom/runtime/api';
import { openPipeline } from '@inferloom/runtime/handle/open-pipeline';
import { workingFolder } from '@inferloom/store/node/working-folder';
import { startThread } from './thread';

export * from '@inferloom/packs/public';

/** A string is a path or a URL. Bytes and Blobs hold an image file; `data` holds RGBA, RGB or grey pixels. */
export type ImageInput =
  | string
  | URL
  | Uint8Array
  | ArrayBuffer
  | Blob
  | { width: number; height: number; data: Uint8Array | Uint8ClampedArray };

export interface PipelineOptions extends BaseOptions<Backend>, PackOptions {
  /** The URL or path of a module, in JavaScript or TypeScript, that calls `serveSteps` with your own steps. */
  worker?: URL | string;
}

/** Checks a config, starts a worker thread and loads the models in it. */
export const createPipeline = (async (config: unknown, { worker, ...options }: PipelineOptions = {}) => {
  if (typeof worker === 'function') {
    throw failure(
      'invalid-options',
      'In Node, "worker" is not a function.',
      "Pass the module's URL: new URL('./steps.ts', import.meta.url).",
    );
  }
  return openPipeline(config, options, {
    base: workingFolder(),
    modules: worker === undefined ? [] : [String(worker)],
    startWorker: startThread,
    // A Blob that stands for a file cannot cross to a thread.
    captureImage: (image) =>
      image instanceof Blob ? image.arrayBuffer().then((bytes) => new Uint8Array(bytes)) : undefined,
    nextTask: () => setImmediate(),
  });
}) as CreatePipeline<PipelineOptions, ImageInput, never>;
