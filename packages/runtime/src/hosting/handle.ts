import { failure, locate } from '@inferloom/core/errors';
import { isRecord } from '@inferloom/core/values/kinds';
import type { Progress } from '@inferloom/store/host';
import type { StartWorker } from '../handle/connection';
import { withoutUrls } from '../handle/open-pipeline';
import { Supervisor } from '../handle/supervisor';
import type { Reply } from '../protocol';
import type { HostedWorker, HostingCalls, StartHosted } from './protocol';

type Method = (id: number, argument: unknown) => Promise<Reply<never>>;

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
    const connection = await supervisor.connect();
    // comlink makes a proxy, with a finaliser, each time that a method is looked up.
    const methods: Partial<Record<keyof Calls, Method>> = {};
    let calls = 0;
    const worker: HostedWorker<Calls> = {
      call(name, ...[argument]) {
        const id = calls++;
        const reply = connection.call((service) => {
          methods[name] ??= service[name as never];
          return (methods[name] as Method)(id, argument);
        });
        return { reply: reply.catch(rethrow), cancel: () => connection.cancel(id) };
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
