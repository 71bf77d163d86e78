import { appendFileSync, openSync } from 'node:fs';
import type { AccessFlags, ServeHooks, ServeRequest, Shell, WorkerFlags } from '@inferloom/command';
import { accessOf } from '@inferloom/command';
import { failure } from '@inferloom/core';
import type { Address, Log } from '@inferloom/serving';
import { createLog } from '@inferloom/serving/node/log';
import { fileError } from '@inferloom/store/node/file-error';
import type { Metrics } from '../schema';
import { ovmsExtension } from '../server/node/extension';
import { IGNORED_FLAGS, LOG_LEVELS, type RepositoryFlags } from './flags';
import { checkStart, flagOf, type SingleModelFlags, singleModel } from './single-model';

interface OvmsFlags extends AccessFlags, WorkerFlags, RepositoryFlags, SingleModelFlags {
  config_path?: string;
  port: number | 'any';
  rest_port: number | 'any';
  grpc_bind_address: string;
  rest_bind_address: string;
  file_system_poll_wait_seconds: number;
  metrics_enable?: boolean;
  metrics_list?: string;
  log_level: keyof typeof LOG_LEVELS;
  log_path?: string;
}

const WATCH_POLL_MS = 1000;

/** For `inferloom serve`. Every model and pipeline of each config is served, under its own name. */
export function serveRepositories({ deployments, flags }: ServeRequest<RepositoryFlags>): ServeHooks {
  const { preload, abortOnZeroShards, watch } = flags;
  const repositories = deployments.map((deployment) => ({ ...deployment, preload, abortOnZeroShards }));
  return { extension: ovmsExtension({ repositories, pollMs: watch ? WATCH_POLL_MS : 0, isDropIn: false }) };
}

/** `inferloom ovms`. */
export async function ovms(flags: OvmsFlags, shell: Shell): Promise<void> {
  const { config_path: file, backend, threads, concurrency, workers, preload, abortOnZeroShards } = flags;
  const http = addressOf(flags, 'rest_bind_address', 'rest_port');
  const grpc = addressOf(flags, 'grpc_bind_address', 'port');
  if (!http && !grpc)
    throw failure('invalid-options', 'Both ports are 0, which is none.', 'Give a number, or "any" for a free port.');
  const source = file === undefined ? { config: await singleModel(flags), keyOf: flagOf } : { config: file };
  const extension = ovmsExtension({
    repositories: [{ ...source, workers, preload, abortOnZeroShards, options: { backend, threads, concurrency } }],
    pollMs: flags.file_system_poll_wait_seconds * 1000,
    isDropIn: true,
    chooseMetrics: (configured) => chooseMetrics(flags, configured),
    notices: noticesOf(flags),
    checkStart: file === undefined ? checkStart : undefined,
  });
  const access = await accessOf(flags);
  await shell.runDaemon({
    ...access,
    http,
    grpc,
    extensions: [extension],
    log: logOf(flags),
    pipelines: [],
    watch: [],
  });
}

function addressOf(
  flags: OvmsFlags,
  host: `${'rest' | 'grpc'}_bind_address`,
  port: 'rest_port' | 'port',
): Address | undefined {
  const number = flags[port];
  if (number === 0) return undefined;
  return { host: flags[host], port: number === 'any' ? 0 : number, flags: { host: `--${host}`, port: `--${port}` } };
}

function chooseMetrics(flags: OvmsFlags, configured: Metrics | undefined): Metrics | undefined {
  const { metrics_enable: enable, metrics_list: list } = flags;
  if (list !== undefined && !enable)
    throw failure('invalid-options', '--metrics_list is given, but metrics are off.', 'Add --metrics_enable.');
  if (enable && configured)
    throw failure('invalid-options', 'Both --metrics_enable and the config\'s "monitoring" are set.', 'Keep one.');
  const names = list?.split(/[\s,]+/).filter(Boolean);
  const chosen = enable ? { enable, metrics_list: names?.length ? names : undefined } : configured;
  if (chosen?.enable && flags.rest_port === 0)
    throw failure('invalid-options', 'Metrics are served over HTTP, which has no port.', 'Add --rest_port.');
  return chosen;
}

function noticesOf(flags: OvmsFlags): string[] {
  const ignored = Object.entries(IGNORED_FLAGS).filter(([name]) => name in flags);
  const notices = ignored.map(([name, advice]) => `--${name}: This has no effect. ${advice}`);
  if (['TRACE', 'DEBUG'].includes(flags.log_level))
    notices.push(`--log_level: ${flags.log_level} is the same as INFO.`);
  return notices;
}

function logOf({ log_level: level, log_path: path }: OvmsFlags): Log {
  if (!path) return createLog(LOG_LEVELS[level]);
  let file: number | undefined;
  try {
    file = openSync(path, 'a');
  } catch (thrown) {
    throw fileError(path, thrown);
  }
  function write(text: string): void {
    process.stdout.write(text);
    try {
      if (file !== undefined) appendFileSync(file, text);
    } catch (thrown) {
      // A full disk is no reason to stop serving.
      file = undefined;
      log.write('error', 'log-failed', { message: fileError(path as string, thrown).message });
    }
  }
  const log = createLog(LOG_LEVELS[level], { write });
  return log;
}
