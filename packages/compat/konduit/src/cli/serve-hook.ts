import type { ServeHooks, ServeRequest } from '@inferloom/command/pack';
import type { Deployment } from '@inferloom/serving/deployment';
import { LogTail } from '../server/first/logs';
import { konduitExtension } from '../server/node/extension';
import { translateKonduit } from '../translate';
import type { Translation } from '../types';
import { openKonduit, withWorkers } from './open';
import { tlsOf } from './tls';

/** For `inferloom serve`, whose own flags say where to listen. Only the first config gets Konduit's routes. */
export async function serveHook({ deployments: [first, ...others], flags, shell }: ServeRequest): Promise<ServeHooks> {
  const options = await openKonduit(first as Deployment, shell);
  const { config, deployment, notices } = options;
  if (config.generation === 2 && config.protocol === 'GRPC' && flags.grpcPort === undefined)
    notices.push('The config asks for GRPC. Add --grpc-port, or use "inferloom konduit serve".');
  for (const other of others)
    notices.push(`${other.config} is served, but only ${deployment.config} has Konduit's routes.`);
  const tail = new LogTail();
  const watch = flags.watch ? [deployment.config as string] : [];
  const extension = konduitExtension({ ...options, tail, watch });
  const translate = async ({ config: source, options: given = {} }: Deployment) =>
    translateKonduit(await shell.openConfig(source, given), { served: true });
  const configs = await Promise.all(others.map(translate));
  const pipelines = others.map((other, index) => withWorkers(other, configs[index] as Translation));
  const tls = 'tlsCert' in flags ? undefined : tlsOf([config, ...configs]);
  return { extension, options: tls && { tls }, pipelines, onLog: (text) => tail.write(text) };
}
