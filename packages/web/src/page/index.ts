import type { Image } from '@inferloom/core';
import { isTextOnly } from '@inferloom/packs/text-only';
import type { PackOptions } from '@inferloom/packs/types';
import type { BaseOptions, CreatePipeline } from '@inferloom/runtime/api';
import { openPipeline } from '@inferloom/runtime/handle/open-pipeline';
import { nextTask } from '../next-task';
import { captureImage } from './capture';
import { linkWorker } from './link';
import { openVideo } from './video';

export * from '@inferloom/packs/public';

/** A string is a URL. Bytes and Blobs hold an image file. */
export type ImageInput =
  | HTMLImageElement
  | HTMLVideoElement
  | HTMLCanvasElement
  | OffscreenCanvas
  | ImageBitmap
  | VideoFrame
  | ImageData
  | Image
  | Blob
  | ArrayBuffer
  | Uint8Array
  | URL
  | string;

/** What a page can stream, beside an iterable of pictures. */
export type VideoInput = HTMLVideoElement | MediaStream | ReadableStream<ImageInput>;

export interface PipelineOptions extends BaseOptions<'webgpu' | 'wasm'>, PackOptions {
  /**
   * Starts a worker with your own steps, from a module that calls `serveSteps`:
   * `() => new Worker(new URL('./steps.ts', import.meta.url), { type: 'module' })`.
   */
  worker?: () => Worker;
}

// Bundlers follow exactly this form.
const startOwnWorker = (): Worker => new Worker(new URL('./default-worker.js', import.meta.url), { type: 'module' });
const startTextWorker = (): Worker => new Worker(new URL('./text-worker.js', import.meta.url), { type: 'module' });

/** Checks a config, starts a worker and loads the models in it. */
export const createPipeline = (async (
  config: unknown,
  { worker = isTextOnly(config) ? startTextWorker : startOwnWorker, ...options }: PipelineOptions = {},
) =>
  openPipeline(config, options, {
    base: globalThis.document?.baseURI ?? globalThis.location?.href,
    modules: [],
    startWorker: (onDeath) => linkWorker(worker, onDeath),
    captureImage,
    openVideo,
    nextTask,
  })) as CreatePipeline<PipelineOptions, ImageInput, VideoInput>;
