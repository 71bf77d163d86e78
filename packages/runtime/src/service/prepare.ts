import {
  failure,
  isRecord,
  type ModelSource,
  type Plan,
  type PlannedModel,
  place,
  plan,
  suggest,
  toModelConfig,
} from '@inferloom/core';
import { isKonduit, translateKonduit } from '@inferloom/konduit/load/translate';
import { isOvms, translateOne } from '@inferloom/ovms/load/translate';
import { isRemote, resolveAddress } from '@inferloom/store/source';
import type { LoadRequest } from '../protocol';
import type { FetchedModel } from './models';
import { type Hooks, type OpenedConfig, openConfig, type Settings } from './open-config';
import type { ConfigPlatform } from './platform';
import { stepsFor } from './steps';

export interface Prepared {
  plan: Plan;
  settings: Settings;
  /** The native config as plain data, and the text of the file if there is one. */
  config: Record<string, unknown>;
  configText?: string;
  /** What each model's relative paths start from: its config file, or the caller when it was swapped. */
  baseOf(model: string): string;
  /** From the translation of another tool's config: what it passed over, and the models that it has read. */
  notices?: string[];
  fetched?: Map<string, FetchedModel>;
}

/** Reads and checks a config and the options, and loads no model. Translating an OVMS config reads its models' files. */
export async function prepare(request: LoadRequest, platform: ConfigPlatform, hooks?: Hooks): Promise<Prepared> {
  return prepareOpened(await openConfig(request, platform, hooks));
}

export async function prepareOpened(opened: OpenedConfig): Promise<Prepared> {
  if (isOvms(opened)) {
    const fetched = new Map<string, FetchedModel>();
    const { servable, notices } = await translateOne(opened, { fetched });
    return { ...(await planNative({ ...opened, document: { value: servable.config } })), notices, fetched };
  }
  const [stray] = Object.entries(opened.ovms).find(([, value]) => value !== undefined) ?? [];
  if (stray) throw failure('invalid-options', `The option "${stray}" is for an OVMS config.`, 'Leave it out.');
  return isKonduit(opened) ? planKonduit(opened) : planNative(opened);
}

/** A `draft` goes on without the files that this machine lacks. */
export async function planKonduit(opened: OpenedConfig, draft = false): Promise<Prepared> {
  const served = opened.request.hosting !== undefined;
  const { document, notices, baseOf } = await translateKonduit(opened, { served, draft, keepPaths: true });
  const prepared = await planNative({ ...opened, document });
  return {
    ...prepared,
    notices: notices.map(({ message }) => message),
    baseOf: (model) =>
      Object.hasOwn(opened.swaps, model) ? prepared.baseOf(model) : baseOf(String(prepared.plan.models[model]?.source)),
  };
}

export async function planNative(opened: OpenedConfig): Promise<Prepared> {
  const { request, platform, document, configText, base, settings, swaps } = opened;
  const resolve = (reference: string): URL => resolveAddress(reference, base, platform.store);
  const config = isRecord(document.value) ? document.value : {};
  const listed = Array.isArray(config.modules) ? config.modules.filter((module) => typeof module === 'string') : [];
  const own = await platform.loadSteps([...opened.modules, ...listed.map(resolve)]);
  const checked = plan(document, await stepsFor(document.value, own, { base, startPython: platform.startPython }));
  place(checked, opened.runOn);

  const declared = Object.keys(config.models ?? {});
  for (const [name, swap] of Object.entries(swaps)) {
    if (!declared.includes(name))
      throw failure(
        'invalid-options',
        `The pipeline has no model "${name}" to replace.`,
        suggest(name, declared, 'models'),
      );
    if (!Object.hasOwn(checked.models, name)) continue;
    const { needs, labels, batch, shapes, graph, normaliser, savedWith, prefer } = checked.models[name] as PlannedModel;
    const replacement = toModelConfig(swap as ModelSource);
    // A bare source is another file for the same job, so only the hash goes. The labels' path stays the config's.
    const isPath = typeof labels === 'string' && !isRemote(labels);
    const kept = replacement === swap ? {} : { batch, labels: isPath ? resolve(labels).href : labels };
    checked.models[name] = { shapes, graph, normaliser, savedWith, prefer, ...kept, ...replacement, needs };
  }
  const baseOf = (model: string): string => (Object.hasOwn(swaps, model) ? request.base : base);
  return { plan: checked, config, configText, settings, baseOf };
}
