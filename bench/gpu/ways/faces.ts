import { type Face, faces } from '../../../packages/faces/src/preset';
import type { Host } from '../work';
import { openPipeline, type Settings } from './pipelines';
import type { Runner } from './runner';

/** The whole of `faces()`, for as long as its caller waits. */
export async function inFaces(host: Host, settings: Settings): Promise<Runner> {
  const config = faces({ detector: await host.readModel('detector'), embedder: await host.readModel('embedder') });
  const run = await openPipeline<{ faces: Face[] }>(host, config, settings);
  return (image) => async () => {
    const { outputs, totalMs, by } = await run({ image });
    // Two faces of nearly the same score may come in either order.
    const found = outputs.faces.toSorted((a, b) => a.box.x - b.box.x);
    const numbers = {
      boxes: found.flatMap(({ box }) => [box.x, box.y, box.width, box.height]),
      landmarks: found.flatMap(({ landmarks }) => landmarks.flatMap(({ x, y }) => [x, y])),
      embeddings: found.flatMap(({ embedding }) => [...embedding]),
    };
    return { outputs: numbers, ms: totalMs, by };
  };
}
