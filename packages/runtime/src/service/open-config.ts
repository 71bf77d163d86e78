import type { ModelSource, RunOn } from '@inferloom/core';
import { choice, count, decodeText, failure, options, toModelConfig, validOptions } from '@inferloom/core';
import { modelSchema, runOnSchema } from '@inferloom/core/config/schema';
import type { Progress } from '@inferloom/store/host';
import { readFileOrUrl } from '@inferloom/store/plain-files';
import { resolveAddress } from '@inferloom/store/source';
import { ModelStore } from '@inferloom/store/store';
import * as z from 'zod/mini';
import { serverUrl, tokenOf } from '../offload/address';
import { type ServerSettings, serverSchema, tokenFor } from '../offload/settings';
import type { LoadRequest } from '../protocol';
import type { ConfigSource, Dialect } from './dialect';
import { fetchModel } from './fetch-model';
import type { ConfigPlatform } from './platform';
import type { Settings } from './settings';
import { allStepsOf } from './steps';

const MAX_CONFIG_BYTES = 1_000_000;
const MODEL_FILE = /\.(onnx|pb|h5|keras|safetensors|pmml|tflite|task)$/i;

export interface Hooks {
  askToken?(): Promise<string>;
  /** Progress of the models that a dialect reads, before there is a plan. */
  onProgress?(progress: Progress): void;
}

export interface OpenedConfig extends ConfigSource {
  platform: ConfigPlatform;
  /** Absent for a native config. */
  dialect?: Dialect;
  /** The text of its file, if it has one. */
  configText?: string;
  /** The modules of steps that the caller named. */
  modules: URL[];
  runOn?: Record<string, RunOn>;
}

export async function openConfig(
  request: LoadRequest,
  platform: ConfigPlatform,
  { askToken, onProgress }: Hooks = {},
): Promise<OpenedConfig> {
  const { store, packs } = platform;
  const resolve = (reference: string): URL => resolveAddress(reference, request.base, store);
  const { backend, threads, cache, compile, concurrency, early, ...rest } = checkOptions(request.options, platform);
  const { models: swaps = {}, mirror, server, runOn, ...dialectOptions } = rest;
  refuseMistakenConfig(request.config, platform);
  const file = typeof request.config === 'string' ? resolve(request.config) : undefined;
  const served = server && {
    ...server,
    url: serverUrl(server.url, request.base),
    token: tokenOf(server.token, askToken),
  };
  const configText = file && (request.configText ?? (await readConfig(file, platform, served)));
  const document = file
    ? (await import('@inferloom/core/config/parse')).parseConfig(configText as string, store.show(file))
    : { value: request.config };
  // A bundler turns a small file into a data: URL, which has no folder.
  const base = file && !['data:', 'blob:'].includes(file.protocol) ? file.href : request.base;
  const modules = request.modules.map(resolve);
  const settings: Settings = {
    backend,
    threads,
    cache,
    compile,
    concurrency,
    early,
    trustCache: request.isLater,
    server: served,
    mirror: mirror === undefined ? undefined : resolve(mirror),
  };
  return {
    request,
    platform,
    store,
    document,
    configText,
    base,
    modules,
    settings,
    swaps,
    runOn,
    dialect: packs.find(({ dialect }) => dialect?.recognises(document.value))?.dialect,
    dialectOptions,
    async allSteps(paths) {
      const listed = paths.map((path) => resolveAddress(path, base, store));
      return [...(await allStepsOf(packs)), ...(await platform.loadSteps([...modules, ...listed]))];
    },
    readModel(config, { model, pipeline }) {
      const swap = Object.hasOwn(swaps, model) ? toModelConfig(swaps[model] as ModelSource) : undefined;
      const models = new ModelStore(store, { ...settings, pipeline, onProgress });
      return fetchModel(models, { ...config, ...swap, needs: {} }, { model, base: swap ? request.base : base });
    },
  };
}

function checkOptions(given: unknown, { backends, packs }: ConfigPlatform) {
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
    ...(Object.assign({}, ...packs.map(({ dialect }) => dialect?.options)) as object),
    // The handle has taken these out. They are listed so that a misspelling of one is recognised.
    onProgress: z.optional(z.never()),
    onPlacement: z.optional(z.never()),
    onSend: z.optional(z.never()),
    onRestart: z.optional(z.never()),
    signal: z.optional(z.never()),
    worker: z.optional(z.never()),
  });
  return validOptions(schema, given);
}

/** Explains common mistakes: a preset's name, or a file's content, in place of a config. */
function refuseMistakenConfig(config: unknown, { packs }: ConfigPlatform): void {
  for (const [name, module] of packs.flatMap(({ presets = {} }) => Object.entries(presets))) {
    if (config !== name) continue;
    const remedy = `Import ${name} from "${module}", and pass ${name}().`;
    throw failure('invalid-config', `"${name}" is the name of a preset.`, remedy);
  }
  const isText =
    typeof config === 'string' &&
    !config.startsWith('data:') &&
    /\S\s*\n\s*\S|^\s*{.*}\s*$/.test(config.slice(0, 1000));
  if (isText || ArrayBuffer.isView(config) || config instanceof ArrayBuffer || config instanceof Blob) {
    const remedy = 'Pass its path or URL, or parse it and pass the object.';
    throw failure('invalid-config', "The config is a file's content.", remedy);
  }
}

async function readConfig(url: URL, { store }: ConfigPlatform, server?: ServerSettings): Promise<string> {
  const address = store.show(url);
  const [remedy, token] = ["Check the config's address.", await tokenFor(url, server)];
  const bytes = await readFileOrUrl(url, store, { remedy, token, enough: MAX_CONFIG_BYTES });
  if (MODEL_FILE.test(url.pathname)) {
    const remedy = 'Name it under "models" in a config: see docs/recipes/own-model.md.';
    throw failure('invalid-config', `${address} is a model, not a config.`, remedy);
  }
  if (bytes.length > MAX_CONFIG_BYTES) {
    throw failure(
      'invalid-config',
      `${address} is over the limit of 1 MB for a config.`,
      'Check that it is the config; long label lists go in a file.',
    );
  }
  const text = decodeText(bytes, address, 'invalid-config');
  if (/^\s*</.test(text))
    throw failure('invalid-config', `${address} is HTML or XML, not a config.`, 'Check the address.');
  return text;
}
