import { appendFileSync, openSync } from 'node:fs';
import { failure } from '@inferloom/core';
import { runDaemon } from '@inferloom/server/node/daemon';
import type { Address } from '@inferloom/serving/daemon';
import { createLog, type Log } from '@inferloom/serving/node/log';
import { fileError } from '@inferloom/store/node/files';
import { type AccessFlags, accessOf } from '../../../../../apps/cli/src/access';
import type { Metrics } from '../schema';
import { ovmsExtension } from '../server/node/extension';
import { LOG_LEVELS, TUNING_FLAGS } from './flags';
import { checkStart, flagOf, type SingleModelFlags, singleModel } from './single-model';

interface OvmsFlags extends AccessFlags, SingleModelFlags {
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
  backend: string;
  threads?: number;
  workers?: number;
  concurrency?: number;
  preload: number;
  abortOnZeroShards?: boolean;
}

export async function ovms(flags: OvmsFlags): Promise<void> {
  const { config_path: file, backend, threads, concurrency, workers, preload, abortOnZeroShards } = flags;
  const [http, grpc] = [
    addressOf(flags, 'rest_bind_address', 'rest_port'),
    addressOf(flags, 'grpc_bind_address', 'port'),
  ];
  if (!http && !grpc)
    throw failure('invalid-options', 'Both ports are 0, which is none.', 'Give a number, or "any" for a free port.');
  const source = file === undefined ? { config: await singleModel(flags), keyOf: flagOf } : { config: file };
  const extend = ovmsExtension({
    repositories: [{ ...source, workers, preload, abortOnZeroShards, options: { backend, threads, concurrency } }],
    pollMs: flags.file_system_poll_wait_seconds * 1000,
    isStandIn: true,
    chooseMetrics: (configured) => chooseMetrics(flags, configured),
    notices: noticesOf(flags),
    checkStart: file === undefined ? checkStart : undefined,
  });
  await runDaemon({
    ...(await accessOf(flags)),
    http,
    grpc,
    extensions: [extend],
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
  const tuned = Object.entries(TUNING_FLAGS).filter(([name]) => name in flags);
  const notices = tuned.map(([name, advice]) => `--${name}: This has no effect. ${advice}`);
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
