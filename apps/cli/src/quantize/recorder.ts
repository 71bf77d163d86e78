import { setImmediate } from 'node:timers/promises';
import { DownloadBar } from '@inferloom/command/progress';
import { failure, type LoadedModel, loadPlan, type PlannedModel, type Tensors } from '@inferloom/core';
import { openOnBest } from '@inferloom/engines/choose';
import type { Engine } from '@inferloom/engines/engine';
import { takesRawPixels } from '@inferloom/graph/analyses/raw-pixels';
import type { GraphModel } from '@inferloom/graph/model';
import { configPlatform } from '@inferloom/node/config-platform';
import { decodeImage } from '@inferloom/node/worker/decode';
import { nodeCandidates } from '@inferloom/node/worker/engines';
import { type FetchedModel, fetchModel } from '@inferloom/runtime/service/fetch-model';
import { readInputs } from '@inferloom/runtime/service/inputs';
import { fingerprintOf, hashOf, plainFile, storeFor } from '@inferloom/runtime/service/models';
import type { Prepared } from '@inferloom/runtime/service/prepare';
import { workingFolder } from '@inferloom/store/node/working-folder';
import type { StoredFiles } from '@inferloom/store/store';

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
  const platform = {
    ...configPlatform,
    candidates: nodeCandidates((work) => work()),
    decodeImage,
    nextTask: () => setImmediate(),
  };
  const open = async (runnable: FetchedModel['runnable']) =>
    (await openOnBest(runnable, platform.candidates(runnable.format, { backend: 'auto', compile: false }))).session;
  const bar = new DownloadBar();
  const store = storeFor(prepared, platform, bar.update);
  const calls: Tensors[] = [];
  let found: Pick<Recorder, 'model' | 'identity'> | undefined;

  async function openModel(name: string, planned: PlannedModel, signal: AbortSignal): Promise<LoadedModel> {
    const request = { model: name, base: baseOf(name), signal };
    if (planned.needs.file && name !== target) return plainFile(name, await store.open({ ...planned, ...request }));
    const fetched = await fetchModel(store, planned, request);
    const { runnable, labels, preprocessing, postprocessing, sets } = fetched;
    if (name === target && runnable.format !== 'onnx')
      throw failure('unsupported-model', 'This is a TensorFlow.js model.', 'Convert it to ONNX, and name that file.');
    const session = await open(runnable);
    await Promise.all(sets.map(({ files }) => files.keep()));
    const identity = planned.needs.identity
      ? (fetched.identity ??
        (await hashOf(await fingerprintOf(sets[0]?.files as StoredFiles, planned.sha256), planned.graph)))
      : undefined;
    const info = {
      name,
      labels,
      preprocessing,
      postprocessing,
      identity,
      takesRawPixels: runnable.format === 'onnx' && takesRawPixels(runnable.graph),
    };
    const loaded = { ...session, ...info, batched: false };
    if (name !== target) return loaded;
    found = { model: fetched as Recorder['model'], identity };
    const run: LoadedModel['run'] = (inputs, ...rest) => {
      calls.push(inputs);
      return session.run(inputs, ...rest);
    };
    return { ...loaded, run };
  }

  const pipeline = await loadPlan(plan, { openModel, nextTask: platform.nextTask }).finally(bar.stop);
  const { signal } = new AbortController();
  return {
    ...(found as NonNullable<typeof found>),
    engine: { open },
    async record(inputs) {
      calls.length = 0;
      await pipeline.run(await readInputs(inputs, plan.inputs, { platform, base: workingFolder(), signal }));
      return [...calls];
    },
    dispose: () => pipeline.dispose(),
  };
}
