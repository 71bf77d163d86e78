import { failure } from '@inferloom/core/errors';
import type { Desk } from '@inferloom/serving/server-context';
import { type GrpcService, methodsOf } from '@inferloom/serving/grpc/service';
import { json, routesOf } from '@inferloom/serving/http/route';
import { tensorProtocol } from '@inferloom/serving/tensors/protocol';
import { type Handler, Hono } from 'hono';
import type { Shelf } from './catalog';
import { describeStates } from './tfs/protocol';
import { ModelService } from './tfs/serving_pb';

export interface Reloaded {
  hasChanged: boolean;
  /** Why the file, or a model or a pipeline in it, is not being served. */
  faults: string[];
}

/** OVMS's `/v1/config`. */
export function configRoutes(desk: Desk, shelf: Shelf, reload: () => Promise<Reloaded>): Hono {
  const route = routesOf(desk, tensorProtocol(desk, 'tfs-rest'));
  const describe = (): object => Object.fromEntries(shelf.states.map(([name, all]) => [name, describeStates(all)]));
  const reloadNow = route('reload', async (_, exchange) => {
    // Throws while the first load is under way.
    desk.registry.list();
    const { hasChanged, faults } = await exchange.until(
      reload().catch(({ message }: Error) => ({ hasChanged: false, faults: [message] })),
    );
    if (faults.length > 0) return json({ error: `Reloading config file failed. ${faults.join('\n')}` }, 412);
    return json(describe(), hasChanged ? 201 : 200);
  });
  return new Hono()
    .get(
      '/v1/config',
      route('config', () => json(describe())),
    )
    .post('/v1/config/reload', reloadNow);
}

/** With no `read`, metrics are off. */
export function metricsRoute(desk: Desk, read?: () => Promise<{ type: string; text: string }>): Handler {
  return routesOf(desk, tensorProtocol(desk, 'http'))('metrics', async () => {
    const remedy = 'Start with --metrics_enable, or put "monitoring": { "metrics": { "enable": true } } in the config.';
    if (!read) throw failure('invalid-input', 'Metrics are off.', remedy);
    const { type, text } = await read();
    return { body: text, headers: { 'content-type': type } };
  });
}

/** OVMS answers this call with OK, and does nothing. */
export function reloadService(notice: (message: string) => void): GrpcService {
  return () => [
    methodsOf('tfs-grpc')('reload', ModelService.method.handleReloadConfigRequest, () => {
      notice('HandleReloadConfigRequest has no effect. Change the config file, and POST /v1/config/reload.');
      return {};
    }),
  ];
}
