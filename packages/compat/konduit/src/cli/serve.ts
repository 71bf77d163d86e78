import { randomBytes } from 'node:crypto';
import { appendFileSync, ftruncateSync } from 'node:fs';
import { type AccessFlags, accessOf, type Shell, port as toPort } from '@inferloom/command';
import { failure, InferloomError, reasonOf } from '@inferloom/core';
import type { DaemonOptions, Log } from '@inferloom/serving';
import { createLog } from '@inferloom/serving/node/log';
import { LogTail } from '../server/first/logs';
import type { Translation } from '../types';
import { findParent, openLog, type Parent, startInBackground } from './background';
import { findRunning, idTaken } from './entries';
import { configFrom, openKonduit } from './open';
import { register } from './register';
import { tlsOf } from './tls';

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

export async function serve(flags: ServeFlags, shell: Shell): Promise<void> {
  const parent = findParent();
  try {
    await run(parent?.id ?? flags.servingId ?? randomBytes(4).toString('hex'), flags, parent, shell);
  } catch (thrown) {
    if (thrown instanceof InferloomError) await parent?.send({ error: thrown.toJSON() });
    throw thrown;
  }
}

async function run(id: string, flags: ServeFlags, parent: Parent | undefined, shell: Shell): Promise<void> {
  const { instances: workers, backend, threads, model: models } = flags;
  const deployment = { config: configFrom(flags.config), workers, options: { backend, threads, models } };
  const options = await openKonduit(deployment, shell);
  const [ports, access] = [portsOf(options.config, flags), await accessOf(flags)];
  access.tls ??= tlsOf([options.config]);
  if (await findRunning(id)) throw idTaken(id);
  if (flags.background && !parent) return startInBackground(id);

  const registered = await register(id, options.config, (address) => parent?.send({ address }));
  const tail = new LogTail();
  const log = await logOf(id, tail, parent);
  log.write('info', 'starting', { servingId: id, pid: process.pid });
  const unused = [flags.classpath && '--classpath', flags.javaOpts && '--java-opts'].filter(Boolean);
  options.notices.push(...unused.map((flag) => `${flag}: This has no effect, as there is no JVM.`));
  const extension = registered({ ...options, servingId: id, tail });
  await shell.runDaemon({ ...access, ...ports, extensions: [extension], log, pipelines: [], watch: [] });
}

function portsOf(config: Translation, flags: ServeFlags): Pick<DaemonOptions, 'http' | 'grpc'> {
  const host = flags.host ?? config.host;
  const address = {
    // Java resolves localhost to IPv4. This also saves a DNS lookup.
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

/** Logs to the server's log file and to stdout. In the background, stdout is that same file. */
async function logOf(id: string, tail: LogTail, parent: Parent | undefined): Promise<Log> {
  const file = await openLog(id);
  ftruncateSync(file);
  const log = createLog('info', {
    write(text) {
      tail.write(text);
      if (!parent) process.stdout.write(text);
      try {
        appendFileSync(file, text);
      } catch {
        // A full disk is no reason to stop serving.
      }
    },
  });
  const write: Log['write'] = (level, event, fields) => {
    log.write(level, event, fields);
    if (level === 'warn' && process.connected) void parent?.send({ notice: (fields as { message: string }).message });
  };
  return { ...log, write };
}
