import type { Extension } from '@inferloom/serving/daemon';
import type { Deployment } from '@inferloom/serving/deployment';
import { LogTail } from '../server/first/logs';
import { konduitExtension } from '../server/node/extension';
import { openKonduit } from './open';

/** For `inferloom serve`, whose own flags say where to listen. The first config gets Konduit's routes. */
export async function serveBeside(
  [first, ...others]: Deployment[],
  flags: { watch?: boolean; grpcPort?: number },
): Promise<{ extend: Extension; stream: { write(text: string): void } }> {
  const options = await openKonduit(first as Deployment);
  const { config, deployment, notices = [] } = options;
  if (config.generation === 2 && config.protocol === 'GRPC' && flags.grpcPort === undefined)
    notices.push('The config asks for GRPC. Add --grpc-port, or use "inferloom konduit serve".');
  for (const other of others)
    notices.push(`${other.config} is served, but only ${deployment.config} has Konduit's routes.`);
  const tail = new LogTail();
  const watch = flags.watch ? (deployment.config as string) : undefined;
  function write(text: string): void {
    tail.write(text);
    process.stdout.write(text);
  }
  return { extend: konduitExtension({ ...options, notices, tail, watch }), stream: { write } };
}
