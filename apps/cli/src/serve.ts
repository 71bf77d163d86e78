import { type Config, failure, isRecord, suggest } from '@inferloom/core';
import { plainName } from '@inferloom/core/config/names';
import { isKonduit } from '@inferloom/konduit/index';
import { isOvms } from '@inferloom/ovms/index';
import { readOvmsConfig } from '@inferloom/ovms/translate';
import type { OpenedConfig } from '@inferloom/runtime/service/open-config';
import { runDaemon } from '@inferloom/server/node/daemon';
import { allOf, type Extend } from '@inferloom/server/node/extension';
import { createLog, type LogLevel } from '@inferloom/server/node/log';
import type { Deployment } from '@inferloom/server/served';
import { type MatchFlags, openForMatching } from '../../../packages/faces/src/cli/match';
import { type AccessFlags, accessOf } from './access';
import { configOf, type ModelFlags, openTarget, optionsOf } from './target';

interface ServeFlags
  extends ModelFlags,
    MatchFlags,
    AccessFlags,
    Pick<Deployment, 'workers' | 'offloadOnly' | 'share'> {
  config: string[];
  host: string;
  port: number;
  grpcPort?: number;
  backend: string;
  threads?: number;
  concurrency?: number;
  preload: number;
  abortOnZeroShards?: boolean;
  watch?: boolean;
  logLevel: LogLevel;
}

type Sorted = Record<'native' | 'ovms' | 'konduit', Deployment[]>;

const POLL_MS = 1000;

const isLocalFile = (config: Config | string): config is string =>
  typeof config === 'string' && !/^https?:/i.test(config);

export async function serve(flags: ServeFlags): Promise<void> {
  const { host, port, grpcPort } = flags;
  const access = await accessOf(flags);
  const { native, ovms, konduit } = await deploymentsOf(flags);
  const stand =
    konduit.length > 0
      ? await (await import('../../../packages/compat/konduit/src/cli/beside')).serveBeside(konduit, flags)
      : undefined;
  // Only one can have Konduit's routes.
  native.push(...konduit.slice(1));
  const extend = allOf(await serveOvms(ovms, flags), stand?.extend);
  const log = createLog(flags.logLevel, stand?.stream);
  const gallery = await openForMatching(flags);
  gallery?.onError(({ code, message }) => log.write('error', 'gallery-unreadable', { code, message }));
  try {
    await runDaemon({
      ...{ ...access, gallery, extend },
      pipelines: native,
      http: { host, port, flags: { host: '--host', port: '--port' } },
      grpc:
        grpcPort === undefined ? undefined : { host, port: grpcPort, flags: { host: '--host', port: '--grpc-port' } },
      watch: flags.watch ? native.map(({ config }) => config as string).filter(isLocalFile) : [],
      log,
    });
  } finally {
    await gallery?.close();
  }
}

/** Each --model goes to the configs that declare that name. One that none declares goes to all, which then say so. */
async function deploymentsOf(flags: ServeFlags): Promise<Sorted> {
  const { backend, threads, concurrency, workers, offloadOnly, share } = flags;
  const opened = await Promise.all(flags.config.map((config) => openTarget(config, { cache: flags.cache })));
  const declared = opened.map(modelNamesOf);
  const sorted: Sorted = { native: [], ovms: [], konduit: [] };
  for (const [index, each] of opened.entries()) {
    const isFor = (name: string): boolean => declared[index]?.includes(name) || !declared.flat().includes(name);
    const model = Object.fromEntries(Object.entries(flags.model ?? {}).filter(([name]) => isFor(name)));
    const stray = isOvms(each) && Object.keys(model).find((name) => !declared[index]?.includes(name));
    if (stray) {
      const remedy = suggest(stray, declared.flat(), 'models');
      throw failure('invalid-options', `The config has no model "${stray}" to replace.`, remedy);
    }
    sorted[isOvms(each) ? 'ovms' : isKonduit(each) ? 'konduit' : 'native'].push({
      ...{ config: configOf(flags.config[index] as string), workers, offloadOnly, share },
      options: { ...optionsOf({ ...flags, model }), backend, threads, concurrency },
    });
  }
  return sorted;
}

function modelNamesOf(opened: OpenedConfig): string[] {
  const { document } = opened;
  if (isOvms(opened)) return readOvmsConfig(document).model_config_list.map(({ config }) => plainName(config.name));
  return isRecord(document.value) && isRecord(document.value.models) ? Object.keys(document.value.models) : [];
}

/** Every model and pipeline of such a config is served, under its own name. */
async function serveOvms(deployments: Deployment[], flags: ServeFlags): Promise<Extend | undefined> {
  const { preload, abortOnZeroShards } = flags;
  if (deployments.length === 0) {
    if (!abortOnZeroShards) return undefined;
    throw failure('invalid-options', '--abort-on-zero-shards is for an OVMS config.', 'Leave it out.');
  }
  const { ovmsExtension } = await import('@inferloom/ovms/server/node/extension');
  return ovmsExtension({
    repositories: deployments.map((each) => ({ ...each, config: each.config as string, preload, abortOnZeroShards })),
    pollMs: flags.watch ? POLL_MS : 0,
    isStandIn: false,
  });
}
