// What a sentence-transformers repository applies after its encoder.
import type { Pooling } from '@inferloom/core';
import * as z from 'zod/mini';
import { type ConfigFiles, unsupportedSetting } from './config-files';
import { settings } from './image-processor';

const MODULES = 'modules.json';
const MAX_MODULES = 16;

/** In the order that their vectors are joined: the name of the mode, of the older flag for it, and ours if it is built. */
const MODES: [mode: string, flag: string, pooling?: Pooling][] = [
  ['cls', 'cls_token', 'cls'],
  ['max', 'max_tokens', 'max'],
  ['mean', 'mean_tokens', 'mean'],
  ['mean_sqrt_len_tokens', 'mean_sqrt_len_tokens', 'mean-sqrt-length'],
  ['weightedmean', 'weightedmean_tokens'],
  ['lasttoken', 'lasttoken'],
];

const modulesSchema = z.array(z.object({ type: z.string(), path: z.string() }));
const poolingSchema = z.looseObject({
  pooling_mode: z.nullish(z.union([z.string(), z.array(z.string()).check(z.minLength(1), z.maxLength(MODES.length))])),
  include_prompt: z.nullish(z.boolean()),
});
const modelSchema = settings({
  prompts: z.record(z.string(), z.nullable(z.string())),
  default_prompt_name: z.string(),
  truncate_dim: z.int().check(z.gte(1)),
});

export interface SentenceModules {
  pooling: Pooling[];
  /** The modules after the pooling, by the name of their class and their folder. */
  layers: { kind: string; path: string }[];
  /** Only so many of an embedding's numbers are kept. */
  truncateTo?: number;
  prompts?: Record<string, string>;
  defaultPrompt?: string;
}

/** Gives nothing for a repository with no pooling module, such as a plain encoder or a cross-encoder. */
export async function readSentenceModules(files: ConfigFiles): Promise<SentenceModules | undefined> {
  const listed = (await files.jsonIfPresent(MODULES, modulesSchema)) ?? [];
  // The classes have moved from one Python package to another.
  const kindOf = (type: string): string => type.replace(/^sentence_transformers\.(\w+\.)*/, '');
  const modules = listed.map(({ type, path }) => ({ kind: kindOf(type), path }));
  const [encoder, pooler, ...layers] = modules.filter(({ kind }) => kind !== 'Dropout');
  if (modules.length > MAX_MODULES) throw unsupportedSetting('length', modules.length, MODULES);
  if (encoder && encoder.kind !== 'Transformer') throw unsupportedModule(encoder.kind);
  if (!pooler) return undefined;
  if (pooler.kind !== 'Pooling') throw unsupportedModule(pooler.kind);

  const poolingFile = `${pooler.path}/config.json`;
  const [config, model = {}] = await Promise.all([
    files.json(poolingFile, poolingSchema),
    files.jsonIfPresent('config_sentence_transformers.json', modelSchema),
  ]);
  const prompts = Object.entries(model.prompts ?? {}).map(([name, text]): [string, string] => [name, text ?? '']);
  if (config.include_prompt === false && prompts.some(([, text]) => text))
    throw unsupportedSetting('include_prompt', false, poolingFile);
  return {
    pooling: poolingOf(config, poolingFile),
    layers,
    truncateTo: model.truncate_dim,
    prompts: prompts.length > 0 ? Object.fromEntries(prompts) : undefined,
    defaultPrompt: model.default_prompt_name,
  };
}

export const unsupportedModule = (kind: string): Error => unsupportedSetting('type', kind, MODULES);

function poolingOf(config: z.output<typeof poolingSchema>, file: string): Pooling[] {
  const flagged = MODES.filter(([, flag]) => config[`pooling_mode_${flag}`]).map(([mode]) => mode);
  return [config.pooling_mode ?? (flagged.length > 0 ? flagged : 'mean')].flat().map((name) => {
    const [, , pooling] = MODES.find(([mode]) => mode === name) ?? [];
    if (pooling) return pooling;
    throw unsupportedSetting('pooling_mode', name, file);
  });
}
