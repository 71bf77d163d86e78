import { failure, suggest, type Tensor, type Tensors } from '@inferloom/core';
import type { HostedModel } from '@inferloom/runtime/hosting/protocol';
import type { Desk } from '../server-context';
import type { Exchange } from '../request-context';
import type { Served } from '../pipeline';
import type { Offer } from './infer';
import { type Input, inputFor, inputsOf } from './inputs';
import { type Output, outputsOf } from './outputs';

/** A pipeline or one of its models, as tensors in and tensors out. */
export interface Servable {
  served: Served;
  platform: string;
  inputs: Input[];
  outputs: Output[];
  /** Refuses a request by its tensors' names, types and shapes, before the usual checks. */
  check?(offers: Offer[]): void;
  run(exchange: Exchange, inputs: Record<string, unknown>, wanted: Output[]): Promise<Record<string, unknown>>;
}

export interface Found {
  servable: Servable;
  /** All that are served, lowest first. */
  versions: number[];
}

/** In TensorFlow Serving's terms. */
export interface VersionState {
  version: number;
  state: 'LOADING' | 'AVAILABLE' | 'END';
  fault?: { code: 'UNKNOWN' | 'FAILED_PRECONDITION'; message: string };
}

function fromPipeline(served: Served, withMatches: boolean): Servable {
  const { inputs, outputs, tensors, backend } = served.description;
  return {
    served,
    platform: `inferloom_${backend.name}`,
    inputs: inputsOf(inputs, tensors.inputs),
    outputs: outputsOf(outputs, tensors.outputs, withMatches),
    run: (exchange, given) => exchange.run(given),
  };
}

function fromModel(served: Served, { name: model, inputs, outputs }: HostedModel): Servable {
  const { backend } = served.description;
  return {
    served,
    platform: `inferloom_${(backend.models[model] ?? backend).name}`,
    inputs: inputs.map((port) => ({ ...port, ...inputFor(port.name, port, { key: port.name, kind: 'tensor' }) })),
    outputs: outputs.map((port) => ({ ...port, take: (results) => results[port.name] as Tensor })),
    run: (exchange, given, wanted) =>
      exchange.call<'model'>({
        kind: 'model',
        model,
        inputs: given as Tensors,
        outputs: wanted.map(({ name }) => name),
      }),
  };
}

/** Under each name its versions, highest first. */
type Catalogue = Map<string, Servable[]>;

/** The registry has a new list after each change. */
const catalogues = new WeakMap<readonly Served[], Catalogue>();

/** A pipeline keeps its name whatever a model is called, and `PIPELINE.MODEL` comes before a bare name. */
function catalogueOf({ registry, gallery }: Desk): Catalogue {
  const list = registry.list();
  const known = catalogues.get(list);
  if (known) return known;
  const layers: [Catalogue, Catalogue, Catalogue] = [new Map(), new Map(), new Map()];
  const [bare, full, pipelines] = layers;
  const add = (layer: Catalogue, name: string, servable: Servable): unknown =>
    layer.set(name, [...(layer.get(name) ?? []), servable]);
  for (const served of list.filter(({ deployment }) => !deployment.offloadOnly)) {
    add(pipelines, served.name, fromPipeline(served, Boolean(gallery)));
    for (const model of Object.values(served.description.models)) {
      const servable = fromModel(served, model);
      add(full, `${served.name}.${model.name}`, servable);
      add(bare, model.name, servable);
    }
  }
  const catalogue = new Map(layers.flatMap((layer) => [...layer]));
  catalogues.set(list, catalogue);
  return catalogue;
}

/** `undefined` for none in particular, which clients also write as 0. */
export const versionIn = (text = ''): number | undefined =>
  /^0*$/.test(text) ? undefined : /^\d+$/.test(text) ? Number(text) : Number.NaN;

/** With no version, it is the highest. The exchange is aimed at it. */
export function findServable(desk: Desk, exchange: Exchange, asked: string, version?: string): Found {
  const theirs = desk.dialect.find?.(exchange, asked, version);
  if (theirs) return theirs;
  const catalogue = catalogueOf(desk);
  const all = catalogue.get(asked);
  const name = asked.slice(0, 100);
  if (!all) throw failure('not-found', `There is no model "${name}".`, suggest(name, [...catalogue.keys()], 'models'));
  const owners = [...new Set(all.map(({ served }) => served.name))];
  if (owners.length > 1) {
    const remedy = `Ask for ${owners.map((owner) => `"${owner}.${name}"`).join(' or ')}.`;
    throw failure('not-found', `Several pipelines have a model "${name}".`, remedy);
  }
  const versions = all.map(({ served }) => served.version).toReversed();
  const wanted = versionIn(version);
  const servable = all.find(({ served }) => (wanted ?? served.version) === served.version);
  if (!servable)
    throw failure('not-found', `"${name}" has no version ${version?.slice(0, 20)}.`, `It has ${versions.join(', ')}.`);
  exchange.aim(servable.served);
  return { servable, versions };
}

export function stateOf({ version, fault }: Served): VersionState {
  if (fault === undefined) return { version, state: 'AVAILABLE' };
  return { version, state: 'LOADING', fault: { code: 'UNKNOWN', message: fault } };
}

/** With no version, those of all, lowest first. */
export function statesOf(desk: Desk, exchange: Exchange, name: string, version?: string): VersionState[] {
  const theirs = desk.dialect.statesOf?.(exchange, name, version);
  if (theirs) return theirs;
  const { servable } = findServable(desk, exchange, name, version);
  const all = versionIn(version) ? [servable] : (catalogueOf(desk).get(name) ?? []);
  return all.map(({ served }) => stateOf(served)).toReversed();
}

export const isAvailable = (...request: Parameters<typeof statesOf>): boolean =>
  statesOf(...request).some(({ state }) => state === 'AVAILABLE');
