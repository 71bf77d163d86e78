import { unwatchFile, watchFile } from 'node:fs';
import { NATIVE, routesOf } from '@inferloom/serving/http/route';
import type { Deployment } from '@inferloom/serving/pipeline';
import { assemble, type ServerOptions, start } from '../server';
import type { Extend } from '@inferloom/serving/daemon';
import { type Address, isLoopback, type Listener, listen } from './listen';
import type { Log } from '@inferloom/serving/node/log';
import { createMetrics } from './metrics';
import { runtime } from './runtime';

export interface DaemonOptions extends Pick<ServerOptions, 'tokens' | 'cors' | 'limits' | 'gallery'> {
  /** Their files are read again for each reload. */
  pipelines: Deployment[];
  /** Files whose change starts a reload, as SIGHUP does. */
  watch: string[];
  http?: Address;
  grpc?: Address;
  allowHost?: string[];
  log: Log;
  extend?: Extend;
}

/** Polling follows the links through which Kubernetes swaps a ConfigMap. */
const POLL_MS = 500;

function adviceOn(addresses: Address[]): string | undefined {
  const flags = new Set(addresses.filter(({ host }) => isLoopback(host)).map(({ flags }) => `${flags.host} 0.0.0.0`));
  return flags.size > 0 ? `Only this machine can connect. For every interface, add ${[...flags].join(' ')}` : undefined;
}

/** Serves until SIGTERM or SIGINT, then drains. */
export async function runDaemon(options: DaemonOptions): Promise<void> {
  const { pipelines, http, grpc, log, tokens, cors, limits, gallery } = options;
  const metrics = createMetrics(() => desk.registry.current);
  const { desk, app } = assemble({
    ...{ runtime, pipelines, tokens, cors, limits, gallery },
    onRequest(record) {
      metrics.request(record);
      extension?.request(record);
      if (record.method !== 'metrics' || record.code) log.request(record);
    },
    onEvent({ event, ...fields }) {
      metrics.event({ event, ...fields });
      log.write(event === 'notice' ? 'warn' : 'error', event, fields);
    },
  });
  const extension = await options.extend?.({ desk, app, log });
  app.get(
    '/metrics',
    routesOf(desk, NATIVE)('metrics', async () => {
      const { type, text } = await metrics.read();
      return { body: text + ((await extension?.readMetrics()) ?? ''), headers: { 'content-type': type } };
    }),
  );
  const summarise = (): object[] =>
    desk.registry.current.map(({ name, description, pool }) => ({
      name,
      backend: description.backend.name,
      workers: pool.load.workers,
    }));

  const listeners: Listener[] = [];
  const stopping = new Promise<string>((resolve) => {
    // A second signal finds no listener, and ends the process at once.
    for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => resolve(signal));
  });
  let close = async (): Promise<void> => {};
  try {
    const addresses: { http?: string; grpc?: string } = {};
    const keep = (listener: Listener): string => {
      listeners.push(listener);
      return listener.address;
    };
    if (http) {
      const isOpenToPages = isLoopback(http.host) && !desk.needsToken;
      const names = isOpenToPages ? (options.allowHost ?? []).map((name) => name.toLowerCase()) : undefined;
      addresses.http = `http://${keep(await listen(app, http, desk.limits.timeoutMs, names))}`;
    }
    if (grpc) addresses.grpc = keep(await (await import('./grpc')).listenGrpc(desk, grpc, extension?.services));
    extension?.listening?.(addresses);
    const hosts = [http, grpc].filter((address) => address !== undefined);
    log.write('info', 'listening', { ...addresses, message: adviceOn(hosts) });
    if (hosts.some(({ host }) => !isLoopback(host)) && !desk.needsToken)
      log.write('warn', 'no-token', {
        message: 'Anyone who can reach this address can use the server. Set INFERLOOM_TOKENS.',
      });

    const server = start({ desk, app }, pipelines);
    close = server.close;
    const reload = async (): Promise<void> => {
      try {
        await server.reload();
        metrics.reloaded('ok');
        log.write('info', 'reloaded', { pipelines: summarise() });
      } catch (thrown) {
        metrics.reloaded('failed');
        log.write('error', 'reload-failed', { message: (thrown as Error).message });
      }
    };
    if (pipelines.length > 0) process.on('SIGHUP', reload);
    if (extension) process.on('SIGHUP', extension.reload);
    for (const file of options.watch) watchFile(file, { interval: POLL_MS }, reload);

    // Nothing is in hand while it loads, and a download is not worth waiting for.
    if (await Promise.race([server.ready.then(extension?.load), stopping])) process.exit();
    log.write('info', 'ready', { ...addresses, pipelines: summarise() });
    log.write('info', 'draining', { signal: await stopping });
  } finally {
    for (const file of options.watch) unwatchFile(file);
    extension?.stop();
    for (const listener of listeners) listener.stop();
    await close();
    await Promise.all(listeners.map((listener) => listener.close()));
  }
}
