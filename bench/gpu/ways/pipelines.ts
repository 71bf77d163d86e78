// Pipelines go through `createPipeline` of the build for pages, and so through its worker.
import type { Timings } from '../../../packages/core/src';
import type { Face } from '../../../packages/faces/src/preset';
import type { Pipeline } from '../../../packages/runtime/src/api';
import { inArchive, readData } from '../archive';
import { type Form, refuseCaptures } from '../page/captures';
import type { Runner } from './runner';

/** A pipeline's options, and the forms of graph capture that it is denied. */
export interface Settings {
  backend: 'wasm' | 'webgpu';
  compile?: boolean;
  refused?: Form[];
}

type Run<Outputs> = (inputs: Record<string, unknown>) => Promise<{ outputs: Outputs; timings: Timings; by: string }>;

export async function openPipeline<Outputs>(config: unknown, { refused, ...options }: Settings): Promise<Run<Outputs>> {
  const formsRun = refused && refuseCaptures(refused);
  const { createPipeline } = await import(inArchive('dist/web/index.js').href);
  const pipeline: Pipeline = await createPipeline(config, options);
  const engines = Object.values(pipeline.backend.models).map(({ engine }) => engine);
  return async (inputs) => {
    let timings!: Timings;
    const outputs = (await pipeline.run(inputs, { onTimings: (told) => (timings = told) })) as Outputs;
    return { outputs, timings, by: [...new Set(engines), ...(formsRun?.() ?? [])].join(', ') };
  };
}

/** The whole of `faces()`, for as long as its caller waits. */
export async function inFaces(settings: Settings): Promise<Runner> {
  const { faces } = await import(inArchive('dist/web/faces.js').href);
  const config = faces({ detector: readData('yunet.onnx'), embedder: readData('sface.onnx') });
  const run = await openPipeline<{ faces: Face[] }>(config, settings);
  return (image) => async () => {
    const { outputs, timings, by } = await run({ image });
    // Two faces of nearly the same score may come in either order.
    const found = outputs.faces.toSorted((a, b) => a.box.x - b.box.x);
    const numbers = {
      boxes: found.flatMap(({ box }) => [box.x, box.y, box.width, box.height]),
      landmarks: found.flatMap(({ landmarks }) => landmarks.flatMap(({ x, y }) => [x, y])),
      embeddings: found.flatMap(({ embedding }) => [...embedding]),
    };
    return { outputs: numbers, ms: timings.totalMs, by };
  };
}
