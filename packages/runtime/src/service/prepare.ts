import {
  choice,
  count,
  failure,
  InferloomError,
  isRecord,
  type ModelSource,
  options,
  type Plan,
  type PlannedModel,
  place,
  plan,
  suggest,
  toModelConfig,
} from '@inferloom/core';
import { modelSchema, runOnSchema } from '@inferloom/core/config/schema';
import { validate } from '@inferloom/core/config/validate';
import { download } from '@inferloom/store/download';
import { isRemote, resolveAddress } from '@inferloom/store/source';
import * as z from 'zod/mini';
import { type ServerSettings, serverSchema, serverUrl, tokenFor, tokenOf } from '../offload/settings';
import type { LoadRequest } from '../protocol';
import type { ConfigPlatform, EngineRequest } from './platform';
import { stepsFor } from './steps';

export const MAX_CONFIG_BYTES = 1_000_000;

export interface Settings extends EngineRequest {
  mirror?: URL;
  cache: boolean;
  concurrency: number;
  early: boolean;
  server?: ServerSettings;
}

export interface Prepared {
  plan: Plan;
  settings: Settings;
  /** The config as plain data, and the text of its file if it has one. */
  config: Record<string, unknown>;
  configText?: string;
  /** What each model's relative paths start from: its config file, or the caller when it was swapped. */
  baseOf(model: string): string;
}

/** Reads and checks a config and the options, and loads no model. */
export async function prepare(
  request: LoadRequest,
  platform: ConfigPlatform,
  askToken?: () => Promise<string>,
): Promise<Prepared> {
  const resolve = (reference: string, base: string): URL => resolveAddress(reference, base, platform.store);
  const { models: swaps = {}, mirror, server, runOn, ...settings } = checkOptions(request.options, platform);
  const file = typeof request.config === 'string' ? resolve(request.config, request.base) : undefined;
  const served = server && {
    ...server,
    url: serverUrl(server.url, request.base),
    token: tokenOf(server.token, askToken),
  };
  const configText = file && (request.configText ?? (await readConfig(file, platform, served)));
  const document = file
    ? await platform.parseConfig(configText as string, platform.store.show(file))
    : { value: request.config };
  // A bundler turns a small file into a data: URL, which has no folder.
  const configBase = file && !['data:', 'blob:'].includes(file.protocol) ? file.href : request.base;

  const config = isRecord(document.value) ? document.value : {};
  const listed = Array.isArray(config.modules) ? config.modules.filter((module) => typeof module === 'string') : [];
  const modules = [
    ...request.modules.map((module) => resolve(module, request.base)),
    ...listed.map((module) => resolve(module, configBase)),
  ];
  const checked = plan(document, await stepsFor(document.value, await platform.loadSteps(modules)));
  place(checked, runOn);

  const declared = Object.keys(config.models ?? {});
  for (const [name, swap] of Object.entries(swaps)) {
    if (!declared.includes(name))
      throw failure(
        'invalid-options',
        `The pipeline has no model "${name}" to replace.`,
        suggest(name, declared, 'models'),
      );
    if (!Object.hasOwn(checked.models, name)) continue;
    const { needs, labels, batch } = checked.models[name] as PlannedModel;
    const replacement = toModelConfig(swap as ModelSource);
    // A bare source is another file for the same job, so only the hash goes. The labels' path stays the config's.
    const isPath = typeof labels === 'string' && !isRemote(labels);
    const kept = replacement === swap ? {} : { batch, labels: isPath ? resolve(labels, configBase).href : labels };
    checked.models[name] = { ...kept, ...replacement, needs };
  }
  return {
    plan: checked,
    config,
    configText,
    settings: { ...settings, server: served, mirror: mirror === undefined ? undefined : resolve(mirror, request.base) },
    baseOf: (model) => (Object.hasOwn(swaps, model) ? request.base : configBase),
  };
}

function checkOptions(given: unknown, { backends }: ConfigPlatform) {
  const schema = options({
    backend: z._default(choice('auto', ...backends), 'auto'),
    threads: z.optional(count.check(z.lte(256))),
    models: z.optional(z.record(z.string(), modelSchema)),
    mirror: z.optional(z.string()),
    cache: z._default(z.boolean(), true),
    compile: z._default(z.boolean(), true),
    concurrency: z._default(count, 4),
    early: z._default(z.boolean(), false),
    server: z.optional(serverSchema),
    runOn: z.optional(z.record(z.string(), runOnSchema)),
    // The handle has taken these out. They are listed so that a misspelling of one is recognised.
    onProgress: z.optional(z.never()),
    onPlacement: z.optional(z.never()),
    onRestart: z.optional(z.never()),
    signal: z.optional(z.never()),
    worker: z.optional(z.never()),
  });
  const { value, faults } = validate(schema, given);
  if (value) return value;
  const { path, reason, remedy } = faults[0] as (typeof faults)[number];
  throw new InferloomError('invalid-options', { reason, remedy, where: { key: `option "${path.join('.')}"` } });
}

async function readConfig(url: URL, { store }: ConfigPlatform, server?: ServerSettings): Promise<string> {
  const address = store.show(url);
  const bytes = await (url.protocol === 'file:' && store.readFile
    ? store.readFile(url)
    : download(url, { remedy: "Check the config's address.", token: await tokenFor(url, server) }));
  if (bytes.length > MAX_CONFIG_BYTES) {
    throw failure(
      'invalid-config',
      `${address} is over the limit of 1 MB for a config.`,
      'Check that it is the config; long label lists go in a file.',
    );
  }
  const text = new TextDecoder().decode(bytes);
  if (/[\0\uFFFD]/.test(text))
    throw failure('invalid-config', `${address} is not UTF-8 text.`, 'Name a YAML or JSON file, saved as UTF-8.');
  if (/^\s*</.test(text))
    throw failure('invalid-config', `${address} is HTML or XML, not a config.`, 'Check the address.');
  return text;
}
