import { setImmediate as nextTask } from 'node:timers/promises';
import { DownloadBar } from '@inferloom/command/progress';
import { failure, type LoadedModel, loadPlan, type PlannedModel, type Tensors } from '@inferloom/core';
import { openOnBest } from '@inferloom/engines/choose';
import type { Engine } from '@inferloom/engines/engine';
import type { GraphModel } from '@inferloom/graph/model';
import { configPlatform } from '@inferloom/node/config-platform';
import { decodeImage } from '@inferloom/node/worker/decode';
import { nodeCandidates } from '@inferloom/node/worker/engines';
import { type FetchedModel, fetchModel } from '@inferloom/runtime/service/fetch-model';
import { readInputs } from '@inferloom/runtime/service/inputs';
import { Models } from '@inferloom/runtime/service/models';
import type { Prepared } from '@inferloom/runtime/service/prepare';
import { workingFolder } from '@inferloom/store/node/working-folder';

/** A pipeline that records the inputs of one of its models. */
export interface Recorder {
  model: FetchedModel & { runnable: GraphModel };
  /** Set if a step names its results after the model, as an embedder's does. */
  identity?: string;
  /** ONNX Runtime. */
  engine: Engine<GraphModel>;
  /** Runs the pipeline, and gives the model's inputs: one set for each face, say. */
  record(inputs: Record<string, unknown>): Promise<Tensors[]>;
  dispose(): Promise<void>;
}

/** It runs on this thread, to avoid copying samples and weights between threads. */
export async function openRecorder(prepared: Prepared, target: string): Promise<Recorder> {
  const { plan, baseOf } = prepared;
  process.env.ORT_DISABLE_TELEMETRY ??= '1';
  const platform = { ...configPlatform, candidates: nodeCandidates((work) => work()), decodeImage, nextTask };
  const settings = { ...prepared.settings, compile: false };
  const bar = new DownloadBar();
  const fetched = new Map(prepared.fetched);
  const models = new Models({ ...prepared, settings, fetched }, platform, bar.update);
  const calls: Tensors[] = [];
  let found: Pick<Recorder, 'model' | 'identity'> | undefined;

  async function openModel(name: string, planned: PlannedModel, signal: AbortSignal): Promise<LoadedModel> {
    if (name !== target) return models.open(name, planned, signal, false);
    const model = await fetchModel(models.store, planned, { model: name, base: baseOf(name), signal });
    if (model.runnable.format !== 'onnx')
      throw failure('unsupported-model', 'This is a TensorFlow.js model.', 'Convert it to ONNX, and name that file.');
    fetched.set(name, model);
    const loaded = await models.open(name, planned, signal, false);
    found = { model: model as Recorder['model'], identity: loaded.identity };
    const run: LoadedModel['run'] = (inputs, ...rest) => {
      calls.push(inputs);
      return loaded.run(inputs, ...rest);
    };
    // Unbatched, so that each call is one sample.
    return { ...loaded, batched: false, run };
  }

  const pipeline = await loadPlan(plan, { openModel, nextTask }).finally(bar.stop);
  const { signal } = new AbortController();
  return {
    ...(found as NonNullable<typeof found>),
    engine: { open: async (model) => (await openOnBest(model, platform.candidates('onnx', settings))).session },
    async record(inputs) {
      calls.length = 0;
      await pipeline.run(await readInputs(inputs, plan.inputs, { platform, base: workingFolder(), signal }));
      return [...calls];
    },
    dispose: () => pipeline.dispose(),
  };
}
