import {
  failure,
  formatSettingsOf,
  isRecord,
  type ModelSource,
  type Plan,
  type PlannedModel,
  place,
  plan,
  suggest,
  toModelConfig,
} from '@inferloom/core';
import { isRemote, resolveAddress } from '@inferloom/store/source';
import type { LoadRequest } from '../protocol';
import type { Translated } from './dialect';
import { type Hooks, type OpenedConfig, openConfig } from './open-config';
import type { ConfigPlatform } from './platform';
import type { Settings } from './settings';
import { stepsFor } from './steps';

export interface Prepared extends Partial<Pick<Translated, 'notices' | 'fetched'>> {
  plan: Plan;
  settings: Settings;
  /** The native config as plain data, and the text of the file if there is one. */
  config: Record<string, unknown>;
  configText?: string;
  /** What each model's relative paths start from: its config file, or the caller when it was swapped. */
  baseOf(model: string): string;
}

/** Reads and checks a config and the options. It loads no model, though a dialect may read their files. */
export async function prepare(request: LoadRequest, platform: ConfigPlatform, hooks?: Hooks): Promise<Prepared> {
  return prepareOpened(await openConfig(request, platform, hooks));
}

/** A `draft` of another tool's config goes on without the files that this machine lacks. */
export async function prepareOpened(opened: OpenedConfig, { draft = false } = {}): Promise<Prepared> {
  refuseOtherDialectsOptions(opened);
  if (!opened.dialect) return planNative(opened);
  const { document, notices, fetched, baseOf } = await opened.dialect.translate(opened, { draft });
  const prepared = await planNative({ ...opened, document });
  return {
    ...prepared,
    notices,
    fetched,
    baseOf: (model) =>
      baseOf && !Object.hasOwn(opened.swaps, model)
        ? baseOf(String(prepared.plan.models[model]?.source))
        : prepared.baseOf(model),
  };
}

function refuseOtherDialectsOptions({ platform, dialect: own, dialectOptions }: OpenedConfig): void {
  for (const { dialect } of platform.packs) {
    if (!dialect?.options || dialect === own) continue;
    const name = Object.keys(dialect.options).find((option) => dialectOptions[option] !== undefined);
    if (name) throw failure('invalid-options', `The option "${name}" is for ${dialect.description}.`, 'Leave it out.');
  }
}

export async function planNative(opened: OpenedConfig): Promise<Prepared> {
  const { request, platform, document, configText, base, settings, swaps } = opened;
  const resolve = (reference: string): URL => resolveAddress(reference, base, platform.store);
  const config = isRecord(document.value) ? document.value : {};
  const listed = Array.isArray(config.modules) ? config.modules.filter((module) => typeof module === 'string') : [];
  const own = await platform.loadSteps([...opened.modules, ...listed.map(resolve)]);
  const checked = plan(document, await stepsFor(document.value, platform.packs, own, base));
  place(checked, opened.runOn);

  const declared = Object.keys(config.models ?? {});
  const swapped = new Set(Object.keys(swaps));
  for (const [name, swap] of Object.entries(swaps)) {
    if (!declared.includes(name))
      throw failure(
        'invalid-options',
        `The pipeline has no model "${name}" to replace.`,
        suggest(name, declared, 'models'),
      );
    if (!Object.hasOwn(checked.models, name)) continue;
    const original = checked.models[name] as PlannedModel;
    const { needs, labels, batch, prefer } = original;
    const replacement = toModelConfig(swap as ModelSource);
    // A bare source keeps the model's settings, except its hash. The labels' path stays the config's.
    const isPath = typeof labels === 'string' && !isRemote(labels);
    const kept = replacement === swap ? {} : { batch, labels: isPath ? resolve(labels).href : labels };
    checked.models[name] = { ...formatSettingsOf(original), prefer, ...kept, ...replacement, needs };
    // The other tower of an image-text model must come from the same checkpoint.
    const { source, sha256, files } = replacement;
    for (const [twin, other] of Object.entries(checked.models)) {
      const isTwin = other.source === original.source && other.embed && other.embed !== original.embed;
      if (!isTwin || Object.hasOwn(swaps, twin)) continue;
      checked.models[twin] = { ...other, source, sha256, files };
      swapped.add(twin);
    }
  }
  const baseOf = (model: string): string => (swapped.has(model) ? request.base : base);
  return { plan: checked, config, configText, settings, baseOf };
}
