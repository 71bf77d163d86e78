import type { ModelConfig, PlanNode, PlannedModel } from '@inferloom/core';
import { findObstacle, formatSettingsOf, getOrInsert, nodesOf, signatureOf, stepsOf, toJson } from '@inferloom/core';
import { tensorSpecsOf } from '@inferloom/core/run/stacking';
import { sha256 } from '@inferloom/store/hash';
import { sourceOf } from '../offload/source';
import { fetchEntry } from '../service/fetch-model';
import { fingerprintOf, storeFor } from '../service/models';
import type { WorkerPipeline } from '../service/worker-pipeline';
import type { Description, HostedModel, SharedFiles } from './protocol';

const ID_LENGTH = 32;
const idOf = async (text: string): Promise<string> =>
  (await sha256(new TextEncoder().encode(text))).slice(0, ID_LENGTH);

const known = new WeakMap<WorkerPipeline, Promise<Map<string, PlanNode>>>();

/** The loaded steps and groups, by an id that every replica with the same work and models arrives at. */
export function partsOf(pipeline: WorkerPipeline): Promise<Map<string, PlanNode>> {
  const { plan, states, models } = pipeline.loaded;
  const identify = async (node: PlanNode): Promise<[string, PlanNode]> => {
    const { work, reads, models: names } = signatureOf(node);
    // Two pipelines may give one file different labels or sidecars, or run different parts of it.
    const files = names.map((name) => {
      const { fingerprint, labels, preprocessing, postprocessing, text } = models.get(name) ?? {};
      const { graph, normaliser, embed } = plan.models[name] ?? {};
      return [fingerprint?.hashes, labels, preprocessing, postprocessing, graph, normaliser, embed, text];
    });
    const read = stepsOf({ nodes: [node] }).flatMap((each) => each.step.fingerprint?.(states.get(each)) ?? []);
    return [await idOf(toJson([work, reads, files, ...read])), node];
  };
  const isOffered = (node: PlanNode): boolean =>
    !findObstacle(node) && stepsOf({ nodes: [node] }).every((step) => states.has(step));
  return getOrInsert(known, pipeline, async () => {
    return new Map(await Promise.all(nodesOf(plan).filter(isOffered).map(identify)));
  });
}

export async function describe(pipeline: WorkerPipeline): Promise<Description> {
  const { plan, states, models } = pipeline.loaded;
  const { backend, notices } = pipeline.report();
  // A tokeniser is large, so a client is sent it only for a step that reads it and does not run the model.
  const isTextRead = (name: string): boolean =>
    stepsOf(plan).some(({ step, models: named }) =>
      Object.entries(step.models ?? {}).some(
        ([option, needs]) => named[option] === name && needs.text && needs.infoOnly,
      ),
    );
  const infos = [...models].map(async ([name, model]) => {
    const { inputs, outputs, labels, preprocessing, postprocessing, text, takesRawPixels, identity, fingerprint } =
      model;
    const usage = { labels, preprocessing, postprocessing, text: isTextRead(name) ? text : undefined, takesRawPixels };
    const { prepared, platform } = pipeline;
    const { info: source } = await sourceOf(plan.models[name] as PlannedModel, prepared.baseOf(name), platform.store);
    return [name, { name, inputs, outputs, ...usage, identity, fingerprint, source } as HostedModel];
  });
  return {
    name: plan.name,
    inputs: plan.inputs,
    outputs: plan.outputKinds,
    tensors: tensorSpecsOf(plan, states),
    backend,
    notices,
    models: Object.fromEntries(await Promise.all(infos)),
    parts: [...(await partsOf(pipeline))].map(([id, node]) => ({ id, step: node.where.step, ...signatureOf(node) })),
  };
}

/** The config with each model's source beside it, in a folder that is named after its content. */
export async function sharedFiles({ prepared, platform }: WorkerPipeline): Promise<SharedFiles> {
  const { modules: _, $schema: __, ...config } = prepared.config;
  const store = storeFor({ ...prepared, settings: { ...prepared.settings, trustCache: true } }, platform);
  const files: SharedFiles['files'] = {};
  const models: [string, ModelConfig][] = [];
  for (const [name, model] of Object.entries(prepared.plan.models)) {
    const { labels, sets } = await fetchEntry(store, model, { model: name, base: prepared.baseOf(name) });
    const own = sets[0]?.files as (typeof sets)[number]['files'];
    const { hashes } = await fingerprintOf(own, model.sha256);
    const sidecars = await Promise.all([...own.sidecars].map((file) => sha256(own.read.get(file) as Uint8Array)));
    const folder = `models/${await idOf([...hashes, ...sidecars].join())}`;
    for (const [file, bytes] of own.read) files[`${folder}/${file}`] = bytes;
    const { quantisedFrom, batch } = model;
    const source = `./${folder}/${encodeURIComponent(own.name)}`;
    const settings = { labels: model.labels && labels, quantisedFrom, batch, ...formatSettingsOf(model) };
    models.push([name, { source, sha256: hashes[0], ...settings }]);
  }
  return { config: { ...config, models: Object.fromEntries(models) }, files };
}
