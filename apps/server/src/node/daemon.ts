import { unwatchFile, watchFile } from 'node:fs';
import { NATIVE, routesOf } from '../http/route';
import type { Deployment } from '../served';
import { assemble, type ServerOptions, start } from '../server';
import { isLoopback, type Listener, listen } from './listen';
import { createLog, type LogLevel } from './log';
import { createMetrics } from './metrics';
import { runtime } from './runtime';

export interface DaemonOptions extends Pick<ServerOptions, 'tokens' | 'cors' | 'limits' | 'gallery'> {
  /** Asked again for each reload. */
  pipelines(): Promise<Deployment[]>;
  /** Files whose change starts a reload, as SIGHUP does. */
  watch: string[];
  host: string;
  port: number;
  grpcPort?: number;
  allowHost?: string[];
  logLevel: LogLevel;
}

/** Polling follows the links through which Kubernetes swaps a ConfigMap. */
const POLL_MS = 500;

/** Serves until SIGTERM or SIGINT, then drains. */
export async function runDaemon(options: DaemonOptions): Promise<void> {
  const { host, port, grpcPort, tokens, cors, limits, gallery } = options;
  const log = createLog(options.logLevel);
  const metrics = createMetrics(() => desk.registry.current);
  const pipelines = await options.pipelines();
  const { desk, app } = assemble({
    ...{ runtime, pipelines, tokens, cors, limits, gallery },
    onRequest(record) {
      metrics.request(record);
      if (record.method !== 'metrics' || record.code) log.request(record);
    },
    onEvent({ event, ...fields }) {
      metrics.event({ event, ...fields });
      log.write(event === 'notice' ? 'warn' : 'error', event, fields);
    },
  });
  app.get(
    '/metrics',
    routesOf(desk, NATIVE)('metrics', async () => {
      const { type, text } = await metrics.read();
      return { body: text, headers: { 'content-type': type } };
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
    const isOpenToPages = isLoopback(host) && !desk.needsToken;
    listeners.push(
      await listen(
        app,
        host,
        port,
        isOpenToPages ? (options.allowHost ?? []).map((name) => name.toLowerCase()) : undefined,
      ),
    );
    if (grpcPort !== undefined) listeners.push(await (await import('./grpc')).listenGrpc(desk, host, grpcPort));
    const addresses = { http: `http://${listeners[0]?.address}`, grpc: listeners[1]?.address };
    log.write('info', 'listening', addresses);
    if (!isLoopback(host) && !desk.needsToken)
      log.write('warn', 'no-token', {
        message: 'Anyone who can reach this address can use the server. Set INFERLOOM_TOKENS.',
      });

    const server = start({ desk, app }, pipelines);
    close = server.close;
    const reload = async (): Promise<void> => {
      try {
        await server.reload(await options.pipelines());
        metrics.reloaded('ok');
        log.write('info', 'reloaded', { pipelines: summarise() });
      } catch (thrown) {
        metrics.reloaded('failed');
        log.write('error', 'reload-failed', { message: (thrown as Error).message });
      }
    };
    process.on('SIGHUP', reload);
    for (const file of options.watch) watchFile(file, { interval: POLL_MS }, reload);

    // Nothing is in hand while it loads, and a download is not worth waiting for.
    if (await Promise.race([server.ready, stopping])) process.exit();
    log.write('info', 'ready', { ...addresses, pipelines: summarise() });
    log.write('info', 'draining', { signal: await stopping });
  } finally {
    for (const file of options.watch) unwatchFile(file);
    for (const listener of listeners) listener.stop();
    await close();
    await Promise.all(listeners.map((listener) => listener.close()));
  }
}
