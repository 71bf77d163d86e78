import { failure, suggest } from '@inferloom/core';
import type { ServedPipeline } from '../pipeline';
import type { RequestContext } from '../request-context';
import type { ServerContext } from '../server-context';
import { truncated } from '../status';
import { type FoundModel, fromModel, fromPipeline, type Servable } from './servable';

/** Under each name its versions, highest first. */
type Index = Map<string, Servable[]>;
export type Lookup<T> = (server: ServerContext, request: RequestContext, name: string, version?: string) => T;

/** The registry has a new list after each change. */
const indexes = new WeakMap<readonly ServedPipeline[], Index>();

/** A pipeline's name takes precedence over `PIPELINE.MODEL`, and that over a model's bare name. */
function indexOf({ registry, plugins }: ServerContext): Index {
  const list = registry.list();
  const cached = indexes.get(list);
  if (cached) return cached;
  const [bare, full, pipelines]: [Index, Index, Index] = [new Map(), new Map(), new Map()];
  const add = (layer: Index, name: string, servable: Servable): unknown =>
    layer.set(name, [...(layer.get(name) ?? []), servable]);
  for (const pipeline of list.filter(({ deployment }) => !deployment.offloadOnly)) {
    const { outputs, models } = pipeline.description;
    const kinds = plugins.reduce((all, plugin) => plugin.outputs?.kinds(all) ?? all, outputs);
    add(pipelines, pipeline.name, fromPipeline(pipeline, kinds));
    for (const model of Object.values(models)) {
      const servable = fromModel(pipeline, model);
      add(full, `${pipeline.name}.${model.name}`, servable);
      add(bare, model.name, servable);
    }
  }
  const index = new Map([...bare, ...full, ...pipelines]);
  indexes.set(list, index);
  return index;
}

/** `undefined` for any version, which clients also write as 0. */
export const parseVersion = (text = ''): number | undefined =>
  /^0*$/.test(text) ? undefined : /^\d+$/.test(text) ? Number(text) : Number.NaN;

/** With no version, it finds the highest. It selects that pipeline for the request. */
export const findModel: Lookup<FoundModel> = (server, request, asked, version) => {
  const overridden = server.overrides.findModel?.(request, asked, version);
  if (overridden) return overridden;
  const index = indexOf(server);
  const [all, name] = [index.get(asked), truncated(asked)];
  if (!all) throw failure('not-found', `There is no model "${name}".`, suggest(name, [...index.keys()], 'models'));
  const versions = all.map(({ pipeline }) => pipeline).reverse();
  const owners = [...new Set(all.map(({ pipeline }) => `"${pipeline.name}.${name}"`))];
  if (owners.length > 1)
    throw failure('not-found', `Several pipelines have a model "${name}".`, `Ask for ${owners.join(' or ')}.`);
  const wanted = parseVersion(version);
  const servable = all.find(({ pipeline }) => (wanted ?? pipeline.version) === pipeline.version);
  if (!servable) {
    const remedy = `It has ${versions.map((each) => each.version).join(', ')}.`;
    throw failure('not-found', `"${name}" has no version ${version?.slice(0, 20)}.`, remedy);
  }
  request.select(servable.pipeline);
  return { servable, versions };
};

/** The version that is asked for, or else all, lowest first. */
export const findVersions: Lookup<ServedPipeline[]> = (server, request, name, version) => {
  const { servable, versions } = findModel(server, request, name, version);
  return parseVersion(version) ? [servable.pipeline] : versions;
};

export const isModelReady: Lookup<boolean> = (server, request, name, version) =>
  server.overrides.isModelReady?.(request, name, version) ??
  findVersions(server, request, name, version).some(({ workers }) => workers.fault === undefined);
