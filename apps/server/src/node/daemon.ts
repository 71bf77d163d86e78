import { unwatchFile, watchFile } from 'node:fs';
import { configPlatform } from '@inferloom/node/config-platform';
import { collectLessOften } from '@inferloom/node/heap';
import { type Address, type DaemonOptions, type Log, routesOf } from '@inferloom/serving';
import { prometheusContentType } from 'prom-client';
import type { PackOptions } from '../packs';
import { createContext } from '../server';
import { runtime } from './index';
import { isLoopback, type Listener, listen } from './listen';
import { createMetrics } from './metrics';
import { readTls } from './tls';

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
  collectLessOften();
  const { watch, http, grpc, tls: tlsFiles, allowHost = [], log, extensions = [], ...serverOptions } = options;
  const tls = tlsFiles && (await readTls(tlsFiles));
  const server = createContext({
    ...serverOptions,
    runtime,
    onRequest(record) {
      if (record.method !== 'metrics' || record.code) log.request(record);
    },
    onEvent({ event, ...fields }) {
      if (event === 'worker-died') metrics.deaths.inc({ pipeline: fields.pipeline });
      log.write(event === 'notice' ? 'warn' : 'error', event, fields);
    },
  });
  const [{ registry, plugins }, { pipelines }] = [server, options];
  const metrics = createMetrics(server);
  server.use(metrics);
  server.use({ watch, load: () => registry.deploy(pipelines), reload: pipelines.length > 0 ? reload : undefined });
  for (const extension of extensions) server.use(await extension(server, log, configPlatform));
  const serveMetrics = routesOf(server)('metrics', async () => {
    const texts = await Promise.all(plugins.map((plugin) => plugin.metrics?.()));
    return { body: texts.join(''), headers: { 'content-type': prometheusContentType } };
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
      await registry.deploy(pipelines);
      metrics.reloads.inc({ outcome: 'ok' });
      log.write('info', 'reloaded', { pipelines: summarise() });
    } catch (thrown) {
      metrics.reloads.inc({ outcome: 'failed' });
      log.write('error', 'reload-failed', { message: (thrown as Error).message });
    }
  }
  async function load(): Promise<void> {
    for (const plugin of plugins) {
      for (const file of plugin.watch ?? []) watchFile(file, { interval: POLL_MS }, () => plugin.reload?.());
      await plugin.load?.();
    }
  }

  const stopping = new Promise<string>((resolve) => {
    // A second signal finds no listener, and ends the process at once.
    for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => resolve(signal));
  });
  const listeners: { http?: Listener; grpc?: Listener } = {};
  try {
    if (http) listeners.http = await listen(server, http, allowHost, tls);
    if (grpc) listeners.grpc = await (await import('./grpc')).listenGrpc(server, grpc, tls);
    const url = listeners.http && `${tls ? 'https' : 'http'}://${listeners.http.address}`;
    const addresses = { http: url, grpc: listeners.grpc?.address, tls: tls && true };
    for (const plugin of plugins) plugin.listening?.(addresses);
    const hosts = [http, grpc].filter((address) => address !== undefined);
    logListening(log, addresses, hosts, server.needsToken);

    for (const plugin of plugins) if (plugin.reload) process.on('SIGHUP', plugin.reload);
    // No request is in flight while it loads, and a download is not worth waiting for.
    if (await Promise.race([load(), stopping])) process.exit();
    log.write('info', 'ready', { ...addresses, pipelines: summarise() });
    log.write('info', 'draining', { signal: await stopping });
  } finally {
    for (const file of plugins.flatMap((plugin) => plugin.watch ?? [])) unwatchFile(file);
    for (const each of [...plugins, ...Object.values(listeners)]) each.stop?.();
    await server.close();
    await Promise.all(Object.values(listeners).map((listener) => listener.close()));
  }
}
