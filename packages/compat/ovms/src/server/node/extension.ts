import { setTimeout as sleep } from 'node:timers/promises';
import type { Extension } from '@inferloom/serving/daemon';
import type { Metrics as Monitoring } from '../../schema';
import { ModelCatalog } from '../catalog';
import { noSuchRoute, overridesOf } from '../overrides';
import { configRoutes, metricsRoute, type Reloaded, reloadMethod } from '../routes';
import { createOvmsMetrics } from './metrics';
import { Repository, type RepositorySettings } from './repository';

export interface ExtensionOptions {
  repositories: RepositorySettings[];
  /** How often configs and model folders are scanned; 0 for never. */
  pollMs: number;
  /** The whole server answers as OVMS does, and has only its metrics. */
  isDropIn: boolean;
  /** Settles the metrics, given the config's `monitoring` block. */
  chooseMetrics?(configured: Monitoring | undefined): Monitoring | undefined;
  /** About flags that mean nothing here. */
  notices?: string[];
  /** May refuse to start, given what the first load could not serve. */
  checkStart?(faults: Repository['faults'], served: number): void;
}

/** Serves OVMS configs: their repositories, `/v1/config` and the `ovms_*` metrics. */
export function ovmsExtension(options: ExtensionOptions): Extension {
  const { pollMs, isDropIn, chooseMetrics = (configured) => configured } = options;
  return async (server, log, platform) => {
    const noticed = new Set<string>();
    const notice = (message: string): void => {
      if (!noticed.has(message)) log.write('warn', 'notice', { message });
      noticed.add(message);
    };
    const { registry } = server;
    const catalog = new ModelCatalog(registry);
    const context = { registry, catalog, log, notice, platform };
    const repositories = options.repositories.map((settings) => new Repository(settings, context));
    const snapshots = await Promise.all(repositories.map((repository) => repository.scan()));
    const monitoring = chooseMetrics(snapshots.map(({ config }) => config.monitoring?.metrics).find(Boolean));
    const metrics = monitoring?.enable ? createOvmsMetrics(catalog, monitoring.metrics_list) : undefined;
    for (const message of options.notices ?? []) notice(message);

    async function reload(): Promise<Reloaded> {
      const all = await Promise.all(repositories.map((repository) => repository.reload()));
      return { hasChanged: all.some(({ hasChanged }) => hasChanged), faults: all.flatMap(({ faults }) => faults) };
    }
    const report = ({ message }: Error): void => log.write('error', 'reload-failed', { message });
    let isStopped = false;
    async function poll(): Promise<void> {
      while (!isStopped) {
        await sleep(pollMs, undefined, { ref: false });
        for (const repository of repositories) await repository.poll().catch(report);
      }
    }

    // This comes before the daemon's own route.
    if (isDropIn) server.app.get('/metrics', metricsRoute(server, metrics?.metrics)).notFound(noSuchRoute);
    return {
      routes: configRoutes(server, catalog, reload),
      overrides: overridesOf(catalog, isDropIn),
      grpc: [reloadMethod(notice)],
      async load() {
        await reload();
        const faults = repositories.flatMap((repository) => repository.faults);
        options.checkStart?.(faults, catalog.current.length);
        if (pollMs > 0) void poll();
      },
      reload: () => void reload().catch(report),
      ...metrics,
      stop() {
        isStopped = true;
        for (const repository of repositories) repository.close();
      },
    };
  };
}
