import type { GrpcMethod, ServerContext } from '@inferloom/serving';
import { badRequest, json, methodsOf, routesOf, tensorProtocol } from '@inferloom/serving';
import { type Handler, Hono } from 'hono';
import { Registry } from 'prom-client';
import type { ModelCatalog } from './catalog';
import { describeStates } from './tfs/protocol';
import { ModelService } from './tfs/serving_pb';

export interface Reloaded {
  hasChanged: boolean;
  /** Why the file, or a model or a pipeline in it, is not being served. */
  faults: string[];
}

/** OVMS's `/v1/config`. */
export function configRoutes(server: ServerContext, catalog: ModelCatalog, reload: () => Promise<Reloaded>): Hono {
  const route = routesOf(server, tensorProtocol(server, 'tfs-rest'));
  const describe = (): object => Object.fromEntries(catalog.states.map(([name, all]) => [name, describeStates(all)]));
  const reloadNow = route('reload', async (_, request) => {
    // Throws while the first load is under way.
    server.registry.list();
    const { hasChanged, faults } = await request.until(
      reload().catch(({ message }: Error) => ({ hasChanged: false, faults: [message] })),
    );
    if (faults.length > 0) return json({ error: `Reloading config file failed. ${faults.join('\n')}` }, 412);
    return json(describe(), hasChanged ? 201 : 200);
  });
  const show = route('config', () => json(describe()));
  return new Hono().get('/v1/config', show).post('/v1/config/reload', reloadNow);
}

/** With no `read`, metrics are off. */
export function metricsRoute(server: ServerContext, read?: () => Promise<string>): Handler {
  return routesOf(server, tensorProtocol(server, 'http'))('metrics', async () => {
    const remedy = 'Start with --metrics_enable, or put "monitoring": { "metrics": { "enable": true } } in the config.';
    if (!read) throw badRequest('Metrics are off.', remedy);
    return { body: await read(), headers: { 'content-type': Registry.PROMETHEUS_CONTENT_TYPE } };
  });
}

/** OVMS answers this call with OK, and does nothing. */
export const reloadMethod = (notice: (message: string) => void): GrpcMethod =>
  methodsOf('tfs-grpc')('reload', ModelService.method.handleReloadConfigRequest, () => {
    notice('HandleReloadConfigRequest has no effect. Change the config file, and POST /v1/config/reload.');
    return {};
  });
