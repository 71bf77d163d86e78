import { setTimeout as sleep } from 'node:timers/promises';
import type { Extend } from '@inferloom/serving/daemon';
import type { Metrics as Monitoring } from '../../schema';
import { noSuchRoute, shelfDialect, standInDialect } from '../overrides';
import { configRoutes, metricsRoute, type Reloaded, reloadService } from '../routes';
import { Shelf } from '../catalog';
import { createOvmsMetrics } from './metrics';
import { Repository, type RepositorySettings } from './repository';

export interface OvmsOptions {
  repositories: RepositorySettings[];
  /** How often configs and model folders are looked at; 0 for never. */
  pollMs: number;
  /** The whole server answers as OVMS does, and has only its metrics. */
  isStandIn: boolean;
  /** Settles the metrics, given the config's `monitoring` block. */
  chooseMetrics?(configured: Monitoring | undefined): Monitoring | undefined;
  /** About flags that mean nothing here. */
  notices?: string[];
  /** May refuse to start, given what the first load could not serve. */
  checkStart?(faults: Repository['faults'], served: number): void;
}

/** Serves OVMS configs: their repositories, `/v1/config` and the `ovms_*` metrics. */
export function ovmsExtension(options: OvmsOptions): Extend {
  const { pollMs, isStandIn, chooseMetrics = (configured) => configured } = options;
  return async ({ desk, app, log }) => {
    const noticed = new Set<string>();
    const notice = (message: string): void => {
      if (!noticed.has(message)) log.write('warn', 'notice', { message });
      noticed.add(message);
    };
    const { registry } = desk;
    const shelf = new Shelf(registry);
    const repositories = options.repositories.map((each) => new Repository(each, { registry, shelf, log, notice }));
    const views = await Promise.all(repositories.map((repository) => repository.look()));
    const monitoring = chooseMetrics(views.map(({ config }) => config.monitoring?.metrics).find(Boolean));
    const metrics = monitoring?.enable ? createOvmsMetrics(shelf, monitoring.metrics_list) : undefined;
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

    desk.dialect = isStandIn ? standInDialect(shelf) : shelfDialect(shelf);
    app.route('/', configRoutes(desk, shelf, reload));
    // This comes before the daemon's own route.
    if (isStandIn) app.get('/metrics', metricsRoute(desk, metrics?.read)).notFound(noSuchRoute);
    return {
      services: [reloadService(notice)],
      async load() {
        await reload();
        options.checkStart?.(
          repositories.flatMap(({ faults }) => faults),
          shelf.current.length,
        );
        if (pollMs > 0) void poll();
      },
      reload: () => void reload().catch(report),
      request: (record) => metrics?.request(record),
      readMetrics: async () => (await metrics?.read())?.text ?? '',
      stop() {
        isStopped = true;
        for (const repository of repositories) repository.close();
      },
    };
  };
}
