import { failure, isRecord, locate } from '@inferloom/core';
import type { Progress } from '@inferloom/store/host';
import type { Caller } from '../calls';
import type { StartWorker } from '../handle/connection';
import { withoutUrls } from '../handle/open-pipeline';
import { Supervisor } from '../handle/supervisor';
import type { HostedWorker, HostingCalls, StartHosted } from './protocol';

interface Options {
  worker?: URL | string;
  onProgress?(progress: Progress): void;
}

/** A Blob cannot cross to a process. The deepest in a config is at `models.NAME.files.FILE`. */
async function withoutBlobs(value: unknown, depth = 4): Promise<unknown> {
  if (value instanceof Blob) return value.arrayBuffer();
  if (depth === 0 || !isRecord(value) || Object.getPrototypeOf(value) !== Object.prototype) return value;
  const entries = Object.entries(value).map(async ([key, member]) => [key, await withoutBlobs(member, depth - 1)]);
  return Object.fromEntries(await Promise.all(entries));
}

/** Only a value that cannot be cloned fails with an error that is not ours. comlink reports a result's as a `TypeError`. */
function rethrow(thrown: unknown): never {
  throw thrown instanceof TypeError
    ? locate(thrown, {}, 'step-failed', 'Make the outputs plain data.')
    : locate(thrown, {}, 'invalid-input', 'Send plain data.');
}

/** Starts workers for a server or a command. One that dies is not restarted here, since its owner replaces it. */
export function hostWith<Calls = HostingCalls>(startWorker: StartWorker, base: () => string): StartHosted<Calls> {
  return async (config, { worker: module, onProgress, ...options }: Options, hosting, first) => {
    const request = {
      config: await withoutBlobs(withoutUrls(config)),
      options: withoutUrls(options),
      base: base(),
      modules: module === undefined ? [] : [String(module)],
      hosting,
      isLater: first !== undefined,
      configText: first?.configText,
    };
    const supervisor = new Supervisor(startWorker, () => request, { onProgress });
    // This worker answers `Calls` too, beside those of every worker.
    const connection = (await supervisor.connect()) as unknown as Caller<Calls>;
    const worker: HostedWorker<Calls> = {
      call(name, ...given) {
        const { reply, cancel } = connection.call(name, ...given);
        return { reply: reply.catch(rethrow), cancel };
      },
      get isOpen() {
        return connection.isOpen;
      },
      get endedWith() {
        return connection.endedWith;
      },
      dispose: () => supervisor.dispose(failure('disposed', 'The server is stopping.', 'Try again.')),
    };
    return { worker, configText: supervisor.loaded?.configText };
  };
}
