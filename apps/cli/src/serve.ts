import { readFile } from 'node:fs/promises';
import { type Config, failure, isRecord } from '@inferloom/core';
import { configPlatform } from '@inferloom/node/config-platform';
import { fileError } from '@inferloom/node/files';
import { type DaemonOptions, runDaemon } from '@inferloom/server/node/daemon';
import type { Deployment } from '@inferloom/server/served';
import { type MatchFlags, openForMatching } from './people/match';
import { configOf, type ModelFlags, optionsOf } from './target';

interface ServeFlags
  extends ModelFlags,
    MatchFlags,
    Pick<DaemonOptions, 'host' | 'port' | 'grpcPort' | 'cors' | 'allowHost' | 'logLevel'>,
    Pick<Deployment, 'workers' | 'offloadOnly' | 'share'>,
    Partial<
      Record<
        | 'maxBodyMb'
        | 'maxHeldMb'
        | 'maxTensorMb'
        | 'maxPixels'
        | 'maxItems'
        | 'maxNesting'
        | 'maxValues'
        | 'maxQueue'
        | 'maxBatch'
        | 'timeoutMs',
        number
      >
    > {
  config: string[];
  backend: string;
  threads?: number;
  concurrency?: number;
  token?: string[];
  tokenFile?: string;
  watch?: boolean;
}

const isLocalFile = (config: Config | string): config is string =>
  typeof config === 'string' && !/^https?:/i.test(config);
const inBytes = (megabytes: number | undefined): number | undefined => megabytes && Math.ceil(megabytes * 1e6);

export async function serve(flags: ServeFlags): Promise<void> {
  const { maxPixels, maxItems, maxNesting, maxValues, maxQueue, maxBatch, timeoutMs } = flags;
  const limits = {
    ...{ maxPixels, maxItems, maxNesting, maxValues, maxQueue, maxBatch, timeoutMs },
    maxBodyBytes: inBytes(flags.maxBodyMb),
    maxHeldBytes: inBytes(flags.maxHeldMb),
    maxTensorBytes: inBytes(flags.maxTensorMb),
  };
  const configs = flags.config.map(configOf);
  const tokens = await readTokens(flags);
  const gallery = await openForMatching(flags);
  try {
    const watch = flags.watch ? configs.filter(isLocalFile) : [];
    await runDaemon({ ...flags, limits, tokens, gallery, watch, pipelines: () => deploymentsOf(configs, flags) });
  } finally {
    await gallery?.close();
  }
}

async function readTokens({ token = [], tokenFile }: ServeFlags): Promise<string[]> {
  const split = (text: string, source: string): string[] => {
    const tokens = text.split(/[\s,]+/).filter(Boolean);
    if (tokens.length > 0) return tokens;
    // Starting without one would leave the server open.
    throw failure('invalid-options', `${source} holds no token.`, 'Put one there, or leave it out.');
  };
  const variable = process.env.INFERLOOM_TOKENS;
  const file =
    tokenFile === undefined
      ? undefined
      : await readFile(tokenFile).catch((thrown) => Promise.reject(fileError(tokenFile, thrown)));
  return [
    ...token,
    ...(variable === undefined ? [] : split(variable, 'INFERLOOM_TOKENS')),
    ...(file ? split(new TextDecoder().decode(file), tokenFile as string) : []),
  ];
}

async function deploymentsOf(configs: (Config | string)[], flags: ServeFlags): Promise<Deployment[]> {
  const { backend, threads, concurrency, workers, offloadOnly, share } = flags;
  const swaps = await shareOut(flags.model ?? {}, configs);
  return configs.map((config, index) => ({
    ...{ config, workers, offloadOnly, share },
    options: { ...optionsOf({ ...flags, model: swaps[index] }), backend, threads, concurrency },
  }));
}

/** Each --model goes to the configs that declare that name. One that none declares goes to all, which then say so. */
async function shareOut(
  swaps: Record<string, string>,
  configs: (Config | string)[],
): Promise<Record<string, string>[]> {
  if (configs.length === 1 || Object.keys(swaps).length === 0) return configs.map(() => swaps);
  const declared = await Promise.all(configs.map(modelNamesOf));
  const isFor = (names: string[], name: string): boolean => names.includes(name) || !declared.flat().includes(name);
  return declared.map((names) => Object.fromEntries(Object.entries(swaps).filter(([name]) => isFor(names, name))));
}

async function modelNamesOf(config: Config | string): Promise<string[]> {
  const read = async (file: string): Promise<unknown> => {
    const bytes = await readFile(file).catch((thrown) => Promise.reject(fileError(file, thrown)));
    return (await configPlatform.parseConfig(new TextDecoder().decode(bytes), file)).value;
  };
  const value = isLocalFile(config) ? await read(config) : config;
  return isRecord(value) && isRecord(value.models) ? Object.keys(value.models) : [];
}
