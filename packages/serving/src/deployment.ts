import type { Description, Runtime } from '@inferloom/runtime/hosting/protocol';

/** A pipeline to serve. */
export interface Deployment {
  /** A config, or the path or URL of its file. */
  config: unknown;
  /** Its name in requests. The default is the config's `name`, or else its file's. */
  name?: string;
  /** The default is 1. A request that names none gets the highest. */
  version?: number;
  /** As for `createPipeline`. With `concurrency`, each worker has that many requests in flight, however long they take. */
  options?: { threads?: number; concurrency?: number; [option: string]: unknown };
  /** The most workers. The default suits the machine. */
  workers?: number;
  /** Loads only the steps with `runOn: server` or `auto`, for pages to offload. */
  offloadOnly?: boolean;
  /** Serves the config and the models to pages. */
  share?: boolean;
}

/** For plugins. With an `outline`, which serves as its description, no worker starts before the first request. */
export interface LazyDeployment extends Deployment {
  outline?: Description;
}

/** On more cores than this, each worker gets several threads, which takes less memory. */
const MAX_WORKERS = 8;
/** One prepares images while the other has the GPU, and each holds its own copy of the models there. */
const WORKERS_ON_A_GPU = 2;
/** Roughly what a worker takes, and the copies that an engine makes of a model while it loads. */
const [WORKER_BYTES, MODEL_COPIES] = [150e6, 3];

export function defaultWorkers({ backend, models }: Description, { cores, memoryBytes }: Runtime): number {
  const bytes = Object.values(models).reduce((sum, { fingerprint }) => sum + fingerprint.bytes, 0);
  const fitting = Math.floor(memoryBytes / 2 / (WORKER_BYTES + bytes * MODEL_COPIES));
  const isOnGpu = !['cpu', 'wasm', 'none'].includes(backend.name);
  return Math.max(1, Math.min(cores, fitting, isOnGpu ? WORKERS_ON_A_GPU : MAX_WORKERS));
}

export const defaultThreads = ({ workers }: Deployment, { cores }: Runtime): number =>
  Math.max(1, Math.floor(cores / (workers ?? Math.min(cores, MAX_WORKERS))));

export function nameOf({ name, config }: Deployment, description?: Description): string {
  const file = typeof config === 'string' || config instanceof URL ? String(config).split(/[\\/]/).at(-1) : undefined;
  return name ?? description?.name ?? file?.replace(/\.\w+$/, '') ?? 'default';
}
