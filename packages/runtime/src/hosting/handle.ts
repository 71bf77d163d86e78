import { failure, locate } from '@inferloom/core/errors';
import { isRecord } from '@inferloom/core/values/kinds';
import type { Progress } from '@inferloom/store/host';
import type { StartWorker } from '../handle/connection';
import { withoutUrls } from '../handle/open-pipeline';
import { Supervisor } from '../handle/supervisor';
import { InHand } from '../id-map';
import type { HostMessage, HostReply, Reply } from '../protocol';
import { createOutbox } from './outbox';
import type { HostCall, HostedWorker, Runtime } from './protocol';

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

/**
 * Starts workers for a server. One that dies stays dead, since the server's pool replaces it.
 * `afterInput` calls back once the event loop has read what input there is.
 */
export function hostWith(
  startWorker: StartWorker,
  base: () => string,
  afterInput: (send: () => void) => void,
): Runtime['start'] {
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
    const waiting = new InHand<(reply: Reply<unknown>) => void>();
    const onHosted = (replies: HostReply[]): void => {
      for (const [id, reply] of replies) waiting.take(id)?.(reply);
    };
    const supervisor = new Supervisor(startWorker, () => request, { onProgress, onHosted });
    const connection = await supervisor.connect();
    const outbox = createOutbox<HostMessage['calls'][number]>(
      afterInput,
      (calls) => connection.post({ calls }),
      ([id], thrown) => onHosted([[id, { error: locate(thrown, {}, 'invalid-input', 'Send plain data.').toJSON() }]]),
    );
    let calls = 0;
    const worker: HostedWorker = {
      call(call) {
        const id = calls++;
        const answer = new Promise<Reply<unknown>>((resolve) => waiting.add(id, resolve));
        outbox.add([id, call as HostCall]);
        return {
          reply: connection.call(() => answer) as never,
          cancel() {
            // It must not overtake its call.
            outbox.flush();
            connection.cancel(id);
          },
        };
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
