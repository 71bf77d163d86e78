import { unwatchFile, watchFile } from 'node:fs';
import { configPlatform } from '@inferloom/node/config-platform';
import type { Address, DaemonOptions } from '@inferloom/serving/daemon';
import type { Log } from '@inferloom/serving/events';
import { routesOf } from '@inferloom/serving/http/route';
import type { PackOptions } from '../packs';
import { createContext } from '../server';
import { isLoopback, type Listener, listen } from './listen';
import { createMetrics } from './metrics';
import { runtime } from './runtime';

/** Polling follows the links through which Kubernetes swaps a ConfigMap. */
const POLL_MS = 500;

function logListening(log: Log, addresses: object, hosts: Address[], needsToken: boolean): void {
  const flags = new Set(hosts.filter(({ host }) => isLoopback(host)).map(({ flags }) => `${flags.host} 0.0.0.0`));
  const advice = `Only this machine can connect. For every interface, add ${[...flags].join(' ')}`;
  log.write('info', 'listening', { ...addresses, message: flags.size > 0 ? advice : undefined });
  if (needsToken || hosts.every(({ host }) => isLoopback(host))) return;
  const message = 'Anyone who can reach this address can use the server. Set INFERLOOM_TOKENS.';
  log.write('warn', 'no-token', { message });
}

/** Serves until SIGTERM or SIGINT, then drains. */
export async function runDaemon(options: DaemonOptions & PackOptions): Promise<void> {
  const { watch, http, grpc, allowHost = [], log, extensions = [], ...serverOptions } = options;
  const metrics = createMetrics(() => registry.current);
  const server = createContext({
    ...serverOptions,
    runtime,
    onRequest(record) {
      metrics.request(record);
      if (record.method !== 'metrics' || record.code) log.request(record);
    },
    onEvent({ event, ...fields }) {
      metrics.event({ event, ...fields });
      log.write(event === 'notice' ? 'warn' : 'error', event, fields);
    },
  });
  const { registry, plugins } = server;
  for (const extension of extensions) server.use(await extension(server, log, configPlatform));
  const serveMetrics = routesOf(server)('metrics', async () => {
    const texts = await Promise.all([metrics.read(), ...plugins.map((plugin) => plugin.metrics?.())]);
    return { body: texts.join(''), headers: { 'content-type': metrics.contentType } };
  });
  server.app.get('/metrics', serveMetrics);

  const summarise = (): object[] =>
    registry.current.map(({ name, description, queue }) => ({
      name,
      backend: description.backend.name,
      workers: queue.load.workers,
    }));
  async function reload(): Promise<void> {
    try {
      if (server.isClosing) return;
      await registry.deploy(options.pipelines);
      metrics.reloaded('ok');
      log.write('info', 'reloaded', { pipelines: summarise() });
    } catch (thrown) {
      metrics.reloaded('failed');
      log.write('error', 'reload-failed', { message: (thrown as Error).message });
    }
  }
  async function load(): Promise<void> {
    await registry.deploy(options.pipelines);
    for (const plugin of plugins) await plugin.load?.();
  }

  const stopping = new Promise<string>((resolve) => {
    // A second signal finds no listener, and ends the process at once.
    for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => resolve(signal));
  });
  const listeners: { http?: Listener; grpc?: Listener } = {};
  try {
    if (http) listeners.http = await listen(server, http, allowHost);
    if (grpc) listeners.grpc = await (await import('./grpc')).listenGrpc(server, grpc);
    const addresses = { http: listeners.http && `http://${listeners.http.address}`, grpc: listeners.grpc?.address };
    for (const plugin of plugins) plugin.listening?.(addresses);
    const hosts = [http, grpc].filter((address) => address !== undefined);
    logListening(log, addresses, hosts, server.needsToken);

    if (options.pipelines.length > 0) process.on('SIGHUP', reload);
    for (const plugin of plugins) if (plugin.reload) process.on('SIGHUP', plugin.reload);
    for (const file of watch) watchFile(file, { interval: POLL_MS }, reload);

    // No request is in flight while it loads, and a download is not worth waiting for.
    if (await Promise.race([load(), stopping])) process.exit();
    log.write('info', 'ready', { ...addresses, pipelines: summarise() });
    log.write('info', 'draining', { signal: await stopping });
  } finally {
    for (const file of watch) unwatchFile(file);
    for (const each of [...plugins, ...Object.values(listeners)]) each.stop?.();
    await server.close();
    await Promise.all(Object.values(listeners).map((listener) => listener.close()));
  }
}
