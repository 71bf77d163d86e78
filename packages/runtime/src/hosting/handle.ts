import { failure } from '@inferloom/core/errors';
import type { Progress } from '@inferloom/store/host';
import type { StartWorker } from '../handle/connection';
import { withoutUrls } from '../handle/open-pipeline';
import { Supervisor } from '../handle/supervisor';
import type { HostedWorker, Runtime } from './protocol';

interface Options {
  worker?: URL | string;
  onProgress?(progress: Progress): void;
}

/** Starts workers for a server. One that dies stays dead, since the server's pool replaces it. */
export function hostWith(startWorker: StartWorker, base: () => string): Runtime['start'] {
  return async (config, { worker: module, onProgress, ...options }: Options, hosting, configText) => {
    const request = {
      config: withoutUrls(config),
      options: withoutUrls(options),
      base: base(),
      modules: module === undefined ? [] : [String(module)],
      hosting,
      configText,
    };
    const supervisor = new Supervisor(startWorker, () => request, { onProgress });
    const connection = await supervisor.connect();
    let calls = 0;
    const worker: HostedWorker = {
      call(call) {
        const id = calls++;
        const reply = connection.call((service) => service.host(id, call as never));
        return { reply: reply as never, cancel: () => connection.cancel(id) };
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
