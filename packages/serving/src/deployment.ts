// How many workers a pipeline gets, and when they start.
import { failure } from '@inferloom/core/errors';
import type { Description, Handout, HostedWorker, Runtime } from '@inferloom/runtime/hosting/protocol';
import type { Deployment, Host } from './pipeline';
import type { Crewing } from './worker-pool';

export interface Opened extends Crewing {
  started: HostedWorker[];
  description: Description;
  handout?: Handout;
}

/** On more cores than this, each worker gets several threads, which takes less memory. */
const MOST_WORKERS = 8;
/** One prepares pictures while the other has the GPU, and each holds its own copy of the models there. */
const WORKERS_ON_A_GPU = 2;
/** Roughly what a worker takes, and the copies that an engine makes of a model while it loads. */
const [WORKER_BYTES, MODEL_COPIES] = [150e6, 3];

function workersFor({ backend, models }: Description, { cores, memoryBytes }: Runtime): number {
  const bytes = Object.values(models).reduce((sum, { fingerprint }) => sum + fingerprint.bytes, 0);
  const fitting = Math.floor(memoryBytes / 2 / (WORKER_BYTES + bytes * MODEL_COPIES));
  const isOnGpu = !['cpu', 'wasm', 'none'].includes(backend.name);
  return Math.max(1, Math.min(cores, fitting, isOnGpu ? WORKERS_ON_A_GPU : MOST_WORKERS));
}

export function nameOf({ name, config }: Deployment, description: Description): string {
  const file = typeof config === 'string' || config instanceof URL ? String(config).split(/[\\/]/).at(-1) : undefined;
  return name ?? description.name ?? file?.replace(/\.\w+$/, '') ?? 'default';
}

function settingsOf({ options = {}, workers, offloadOnly }: Deployment, { runtime, limits }: Host) {
  const planned = workers ?? Math.min(runtime.cores, MOST_WORKERS);
  const own = {
    ...options,
    threads: options.threads ?? Math.max(1, Math.floor(runtime.cores / planned)),
    concurrency: options.concurrency ?? limits.maxBatch,
  };
  return { own, hosting: { limits, maxBatch: limits.maxBatch, offloadOnly } };
}

async function describe(worker: HostedWorker, deployment: Deployment, { onEvent }: Host): Promise<Description> {
  const description = await worker.call<'describe'>({ kind: 'describe' }).reply;
  const pipeline = nameOf(deployment, description);
  for (const message of description.notices) onEvent?.({ event: 'notice', pipeline, message });
  return description;
}

/** A file on a disk, or one that has left the cache, may have changed, and one pipeline must not answer from two models. */
async function refuseOtherModels(worker: HostedWorker, { models }: Description): Promise<HostedWorker> {
  try {
    const own = await worker.call<'describe'>({ kind: 'describe' }).reply;
    for (const [name, { fingerprint }] of Object.entries(own.models)) {
      if (fingerprint.hashes.join() === models[name]?.fingerprint.hashes.join()) continue;
      throw failure('server-mismatch', `The model "${name}" has changed since it was loaded.`, 'Reload the server.');
    }
    return worker;
  } catch (thrown) {
    await worker.dispose();
    throw thrown;
  }
}

export async function startNow(deployment: Deployment, host: Host, peers: number): Promise<Opened> {
  const { config, share, workers } = deployment;
  const { runtime } = host;
  const { own, hosting } = settingsOf(deployment, host);
  // The first downloads the models, and the others find them in the cache.
  const { worker: first, configText } = await runtime.start(config, own, hosting);
  const started = [first];
  try {
    const description = await describe(first, deployment, host);
    const start = async (): Promise<HostedWorker> => {
      const { worker } = await runtime.start(config, { ...own, onProgress: undefined }, hosting, { configText });
      return refuseOtherModels(worker, description);
    };
    const handout = share ? await first.call<'handOut'>({ kind: 'handOut' }).reply : undefined;
    const most = workers ?? workersFor(description, runtime);
    const least = workers ?? Math.ceil(most / peers);
    const others = await Promise.allSettled(Array.from({ length: least - 1 }, async () => started.push(await start())));
    for (const other of others) if (other.status === 'rejected') throw other.reason;
    return { started, start, least, most, description, handout };
  } catch (thrown) {
    await Promise.all(started.map((worker) => worker.dispose()));
    throw thrown;
  }
}

/** The outline stands in for the description until the first worker gives one. */
export function onDemand(deployment: Deployment, outline: Description, host: Host): Opened {
  const { own, hosting } = settingsOf(deployment, host);
  let first: { configText?: string } | undefined;
  async function start(): Promise<HostedWorker> {
    const { worker, configText } = await host.runtime.start(deployment.config, own, hosting, first);
    if (first) return refuseOtherModels(worker, opened.description);
    try {
      opened.description = await describe(worker, deployment, host);
    } catch (thrown) {
      await worker.dispose();
      throw thrown;
    }
    first = { configText };
    opened.most = deployment.workers ?? workersFor(opened.description, host.runtime);
    return worker;
  }
  const opened: Opened = { started: [], start, least: 0, most: 1, description: outline };
  return opened;
}
