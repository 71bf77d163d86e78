import type { AccessFlags, ConfigFormat, ModelFlags, ServeHooks, WorkerFlags } from '@inferloom/command';
import { accessOf, optionsOf } from '@inferloom/command';
import { type Config, failure, isRecord, suggest } from '@inferloom/core';
import type { Deployment } from '@inferloom/serving/deployment';
import { createLog, type LogLevel } from '@inferloom/serving/node/log';
import { type RecognisedConfig, readConfig } from './configs';
import { PACKS } from './packs';
import { shell } from './shell';

interface ServeFlags extends ModelFlags, AccessFlags, WorkerFlags, Pick<Deployment, 'offloadOnly' | 'share'> {
  config: string[];
  host: string;
  port: number;
  grpcPort?: number;
  watch?: boolean;
  logLevel: LogLevel;
}

const isLocalFile = (config: Config | string): config is string =>
  typeof config === 'string' && !/^https?:/i.test(config);

export async function serve(flags: ServeFlags): Promise<void> {
  const { host, port, grpcPort } = flags;
  const access = await accessOf(flags);
  const all = await deploymentsOf(flags);
  const inFormat = (format?: ConfigFormat): Deployment[] =>
    all.flatMap((each) => (each.format === format ? each.deployment : []));
  const hooks: ServeHooks[] = [];
  const log = createLog(flags.logLevel, {
    write(text) {
      for (const hook of hooks) hook.onLog?.(text);
      process.stdout.write(text);
    },
  });
  try {
    for (const pack of PACKS) {
      const deployments = pack.configFormat ? inFormat(pack.configFormat) : [];
      hooks.push((await pack.serve?.({ flags, deployments, log, shell })) ?? {});
    }
    const pipelines = [...inFormat(undefined), ...hooks.flatMap((hook) => hook.pipelines ?? [])];
    await shell.runDaemon({
      ...Object.assign(access, ...hooks.map(({ options }) => options)),
      pipelines,
      extensions: hooks.flatMap(({ extension }) => extension ?? []),
      http: { host, port, flags: { host: '--host', port: '--port' } },
      grpc:
        grpcPort === undefined ? undefined : { host, port: grpcPort, flags: { host: '--host', port: '--grpc-port' } },
      watch: flags.watch ? pipelines.map(({ config }) => config as string).filter(isLocalFile) : [],
      log,
    });
  } finally {
    await Promise.all(hooks.map((hook) => hook.close?.()));
  }
}

/** Each --model applies to the configs that declare its name. An undeclared name goes to all, so that loading fails. */
async function deploymentsOf(flags: ServeFlags): Promise<{ deployment: Deployment; format?: ConfigFormat }[]> {
  const { backend, threads, concurrency, workers, offloadOnly, share } = flags;
  const configs = await Promise.all(
    flags.config.map((config) => readConfig(config, { cache: flags.cache, option: flags.option })),
  );
  const allNames = configs.flatMap(modelNamesOf);
  return configs.map((config) => {
    const { opened, format, hooks } = config;
    const names = modelNamesOf(config);
    const swaps = Object.entries(flags.model ?? {}).filter(
      ([name]) => names.includes(name) || !allNames.includes(name),
    );
    const [unknown] = (hooks?.modelNames && swaps.find(([name]) => !names.includes(name))) || [];
    if (unknown) {
      const remedy = suggest(unknown, allNames, 'models');
      throw failure('invalid-options', `The config has no model "${unknown}" to replace.`, remedy);
    }
    const options = { ...optionsOf(flags), models: Object.fromEntries(swaps), backend, threads, concurrency };
    return { format, deployment: { config: opened.request.config, workers, offloadOnly, share, options } };
  });
}

function modelNamesOf({ opened, hooks }: RecognisedConfig): string[] {
  const { value } = opened.document;
  return hooks?.modelNames?.(opened) ?? (isRecord(value) && isRecord(value.models) ? Object.keys(value.models) : []);
}
