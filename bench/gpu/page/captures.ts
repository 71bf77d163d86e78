// The engine chooses by itself whether to capture a graph, and in which type. It has no option for that and does not
// tell, so this steps in between it and ONNX Runtime. A capture that is refused here looks like one that failed.

import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';
import type * as Ort from 'onnxruntime-web';
import { decodeOnnx } from '../../../packages/formats/src/onnx/decode';
import { ONNX_TYPES } from '../../../packages/graph/src/element-types';
import { importOrt } from './ort';

const FORMS = ['not captured', 'captured in float32', 'captured in float16'] as const;
export type Form = (typeof FORMS)[number];

interface Watch {
  refused: Form[];
  /** For each form, whether a session of it has run. */
  hasRun: Uint8Array;
}

const KEY = 'captures';

/** Applies to the workers that start later. Its result gives the forms that have run since it was last called. */
export function refuseCaptures(refused: Form[]): () => Form[] {
  const hasRun = new Uint8Array(new SharedArrayBuffer(FORMS.length));
  setEnvironmentData(KEY, { refused, hasRun } satisfies Watch);
  return () => FORMS.filter((_, index) => Atomics.exchange(hasRun, index, 0));
}

function formOf(model: Uint8Array, { enableGraphCapture }: Ort.InferenceSession.SessionOptions): Form {
  if (!enableGraphCapture) return 'not captured';
  const hasHalves = decodeOnnx(model).nodes.some(
    ({ op, attributes }) => op === 'Cast' && attributes.to === ONNX_TYPES.float16,
  );
  return hasHalves ? 'captured in float16' : 'captured in float32';
}

/** In a worker, before its engine starts. */
export async function watchCaptures(): Promise<void> {
  const watch = getEnvironmentData(KEY) as Watch | undefined;
  if (!watch) return;
  const { InferenceSession } = await importOrt('webgpu');
  const create = InferenceSession.create.bind(InferenceSession);
  InferenceSession.create = (async (model: Uint8Array, options: Ort.InferenceSession.SessionOptions) => {
    const form = formOf(model, options);
    if (watch.refused.includes(form)) throw new Error(`This row is never ${form}`);
    const session = await create(model, options);
    const run = session.run.bind(session);
    session.run = ((...given: Parameters<typeof run>) => {
      Atomics.store(watch.hasRun, FORMS.indexOf(form), 1);
      return run(...given);
    }) as typeof run;
    return session;
  }) as typeof create;
}
