// Registers a server in the list of running servers, and answers on its control socket.

import type { RequestListener } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { type Extension, stillLoading } from '@inferloom/serving';
import { runningConfig } from '../server/context';
import { type KonduitOptions, konduitExtension } from '../server/node/extension';
import type { Translation } from '../types';
import { CONFIG_PATH, openControl, STOP_PATH } from './control';
import { addEntry, type Entry, writeEntry } from './entries';

const entryFieldsOf = (config: Translation): Pick<Entry, 'generation' | 'inputNames'> =>
  config.generation === 1 ? { generation: 1, inputNames: config.inputNames } : { generation: 2 };

/** Claims the id for this process. The result makes the daemon's extension, which keeps the entry up to date. */
export async function register(
  id: string,
  config: Translation,
  onReady: (address: string) => unknown,
): Promise<(options: KonduitOptions) => Extension> {
  let handle: RequestListener = (_, response) => response.writeHead(503).end(JSON.stringify({ error: stillLoading() }));
  let [latest, isStopping] = [config, false];
  const socket = await openControl((request, response) => {
    if (request.url === CONFIG_PATH) {
      const port = entry.address ? Number(entry.address.split(':').at(-1)) : undefined;
      return response.end(JSON.stringify(runningConfig(latest, port)));
    }
    if (request.url !== STOP_PATH) return handle(request, response);
    response.flushHeaders();
    // Until the daemon listens for the signal, there is nothing to drain.
    if (!isStopping && !process.emit('SIGTERM') && entry.status === 'starting') process.exit();
    isStopping = true;
  });
  const entry: Entry = { id, pid: process.pid, socket, status: 'starting', ...entryFieldsOf(config) };
  await addEntry(entry);

  return (options) => async (server, log, platform) => {
    async function onLoad(loaded: Translation): Promise<void> {
      latest = loaded;
      handle = getRequestListener(server.app.fetch);
      await writeEntry(Object.assign(entry, entryFieldsOf(loaded), { status: 'started' }));
    }
    const extension = await konduitExtension({ ...options, onLoad })(server, log, platform);
    return {
      ...extension,
      listening(addresses) {
        extension.listening?.(addresses);
        entry.address = addresses.http?.replace('http://', '') ?? addresses.grpc;
      },
      async load() {
        await extension.load?.();
        await onReady(entry.address as string);
      },
    };
  };
}
