import { randomBytes } from 'node:crypto';
import { appendFileSync, ftruncateSync } from 'node:fs';
import { failure, InferloomError, reasonOf } from '@inferloom/core';
import { runDaemon } from '@inferloom/server/node/daemon';
import type { DaemonOptions } from '@inferloom/serving/daemon';
import { createLog, type Log } from '@inferloom/serving/node/log';
import { type AccessFlags, accessOf } from '../../../../../apps/cli/src/access';
import { port as toPort } from '../../../../../apps/cli/src/flags';
import { LogTail } from '../server/first/logs';
import type { Translation } from '../types';
import { findStarter, openLog, type Starter, startInBackground } from './background';
import { running, taken } from './entries';
import { configFrom, openKonduit } from './open';
import { register } from './registered';

interface ServeFlags extends AccessFlags {
  config: string;
  servingId?: string;
  background?: boolean;
  instances?: number;
  host?: string;
  port?: number;
  classpath?: string;
  javaOpts?: string;
  backend: string;
  threads?: number;
  model?: Record<string, string>;
}

export async function serve(flags: ServeFlags): Promise<void> {
  const starter = findStarter();
  try {
    await run(starter?.id ?? flags.servingId ?? randomBytes(4).toString('hex'), flags, starter);
  } catch (thrown) {
    if (thrown instanceof InferloomError) await starter?.tell({ error: thrown.toJSON() });
    throw thrown;
  }
}

async function run(id: string, flags: ServeFlags, starter: Starter | undefined): Promise<void> {
  const { instances: workers, backend, threads, model: models } = flags;
  const options = await openKonduit({
    config: await configFrom(flags.config),
    workers,
    options: { backend, threads, models },
  });
  const [ports, access] = [portsOf(options.config, flags), await accessOf(flags)];
  if (await running(id)) throw taken(id);
  if (flags.background && !starter) return startInBackground(id);

  const registered = await register(id, options.config, (address) => starter?.tell({ address }));
  const tail = new LogTail();
  const log = await logOf(id, tail, starter);
  log.write('info', 'starting', { servingId: id, pid: process.pid });
  const unused = [flags.classpath && '--classpath', flags.javaOpts && '--java-opts'].filter(Boolean);
  const notices = [
    ...(options.notices ?? []),
    ...unused.map((flag) => `${flag}: This has no effect, as there is no JVM.`),
  ];
  const extend = registered({ ...options, servingId: id, tail, notices });
  await runDaemon({ ...access, ...ports, extensions: [extend], log, pipelines: [], watch: [] });
}

function portsOf(config: Translation, flags: ServeFlags): Pick<DaemonOptions, 'http' | 'grpc'> {
  const host = flags.host ?? config.host;
  const address = {
    // As Java takes it, and with no look-up.
    host: host.toLowerCase() === 'localhost' ? '127.0.0.1' : host,
    port: flags.port ?? portInEnvironment() ?? config.port,
    flags: { host: '--host', port: '--port' },
  };
  return config.generation === 2 && config.protocol === 'GRPC' ? { grpc: address } : { http: address };
}

function portInEnvironment(): number | undefined {
  const text = process.env.KONDUIT_SERVING_PORT?.trim();
  try {
    return text ? toPort(text) : undefined;
  } catch (thrown) {
    throw failure('invalid-options', `KONDUIT_SERVING_PORT is "${text}".`, reasonOf(thrown));
  }
}

/** In the background, stdout is the file already. */
async function logOf(id: string, tail: LogTail, starter: Starter | undefined): Promise<Log> {
  const file = await openLog(id);
  ftruncateSync(file);
  const log = createLog('info', {
    write(text) {
      tail.write(text);
      if (!starter) process.stdout.write(text);
      try {
        appendFileSync(file, text);
      } catch {
        // A full disk is no reason to stop serving.
      }
    },
  });
  const write: Log['write'] = (level, event, fields) => {
    log.write(level, event, fields);
    if (level === 'warn' && process.connected) void starter?.tell({ notice: (fields as { message: string }).message });
  };
  return { ...log, write };
}
