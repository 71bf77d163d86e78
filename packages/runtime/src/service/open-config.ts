import { type ConfigDocument, choice, count, failure, options, type RunOn } from '@inferloom/core';
import { modelSchema, runOnSchema } from '@inferloom/core/config/schema';
import { validOptions } from '@inferloom/core/config/validate';
import { decodeText } from '@inferloom/core/text-file';
import { download } from '@inferloom/store/download';
import type { Progress } from '@inferloom/store/host';
import { resolveAddress } from '@inferloom/store/source';
import * as z from 'zod/mini';
import { serverUrl, tokenOf } from '../offload/address';
import { type ServerSettings, serverSchema, tokenFor } from '../offload/settings';
import type { LoadRequest } from '../protocol';
import type { ConfigPlatform, EngineRequest } from './platform';

const MAX_CONFIG_BYTES = 1_000_000;
const MODEL_FILE = /\.(onnx|pb|h5|keras|safetensors|pmml)$/i;

export interface Settings extends EngineRequest {
  mirror?: URL;
  cache: boolean;
  trustCache?: boolean;
  concurrency: number;
  early: boolean;
  server?: ServerSettings;
}

export interface Hooks {
  askToken?(): Promise<string>;
  /** Hears of the models that are read before there is a plan, as those of an OVMS config are. */
  onProgress?(progress: Progress): void;
}

/** A config that has been read but not checked, with the options that came with it. */
export interface OpenedConfig extends Pick<Hooks, 'onProgress'> {
  request: LoadRequest;
  platform: ConfigPlatform;
  document: ConfigDocument;
  /** The text of its file, if it has one. */
  configText?: string;
  /** What its relative paths start from. */
  base: string;
  /** Those that the caller named. */
  modules: URL[];
  settings: Settings;
  swaps: Record<string, unknown>;
  runOn?: Record<string, RunOn>;
  ovms: { pipeline?: string; abortOnZeroShards?: boolean };
}

export async function openConfig(
  request: LoadRequest,
  platform: ConfigPlatform,
  { askToken, onProgress }: Hooks = {},
): Promise<OpenedConfig> {
  const resolve = (reference: string): URL => resolveAddress(reference, request.base, platform.store);
  const given = checkOptions(request.options, platform);
  const { models: swaps = {}, mirror, server, runOn, pipeline, abortOnZeroShards, ...settings } = given;
  refuseMistakenConfig(request.config);
  const file = typeof request.config === 'string' ? resolve(request.config) : undefined;
  const served = server && {
    ...server,
    url: serverUrl(server.url, request.base),
    token: tokenOf(server.token, askToken),
  };
  const configText = file && (request.configText ?? (await readConfig(file, platform, served)));
  const document = file
    ? await platform.parseConfig(configText as string, platform.store.show(file))
    : { value: request.config };
  return {
    request,
    platform,
    document,
    configText,
    // A bundler turns a small file into a data: URL, which has no folder.
    base: file && !['data:', 'blob:'].includes(file.protocol) ? file.href : request.base,
    modules: request.modules.map(resolve),
    settings: {
      ...settings,
      trustCache: request.isLater,
      server: served,
      mirror: mirror === undefined ? undefined : resolve(mirror),
    },
    swaps,
    runOn,
    ovms: { pipeline, abortOnZeroShards },
    onProgress,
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
    pipeline: z.optional(z.string()),
    abortOnZeroShards: z.optional(z.boolean()),
    // The handle has taken these out. They are listed so that a misspelling of one is recognised.
    onProgress: z.optional(z.never()),
    onPlacement: z.optional(z.never()),
    onRestart: z.optional(z.never()),
    signal: z.optional(z.never()),
    worker: z.optional(z.never()),
  });
  return validOptions(schema, given);
}

/** What callers pass in place of a config or its address. */
function refuseMistakenConfig(config: unknown): void {
  if (config === 'faces' || config === 'classify') {
    const remedy = `Import ${config} from "inferloom/${config === 'faces' ? 'faces' : 'vision'}", and pass ${config}().`;
    throw failure('invalid-config', `"${config}" is the name of a preset.`, remedy);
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
  const bytes = await (url.protocol === 'file:' && store.readFile
    ? store.readFile(url, MAX_CONFIG_BYTES)
    : download(url, {
        remedy: "Check the config's address.",
        token: await tokenFor(url, server),
        enough: MAX_CONFIG_BYTES,
      }));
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
