import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';
import type { Gallery } from 'inferloom/gallery';
import { usePipeline, useStream } from 'inferloom/react';
import { detect } from 'inferloom/vision';

const worker = () => new Worker(new URL('./steps.ts', import.meta.url), { type: 'module' });
const pipeline = await createPipeline(faces(), { backend: 'webgpu', worker });
await pipeline.run({ image: document.createElement('video') });
await pipeline.run({ image: new ImageData(1, 1) });
// @ts-expect-error a page has no CUDA
await createPipeline(faces(), { backend: 'cuda' });

export function useFirstEmbedding(camera?: MediaStream): Float32Array | undefined {
  const state = usePipeline(faces());
  // @ts-expect-error it is called detector
  usePipeline(detect(), { models: { detecter: '/yunet.onnx' } });
  if (state.status === 'ready') void state.pipeline.run({ image: new Blob() });
  // @ts-expect-error it may still be loading
  void state.pipeline.run({ image: new Blob() });
  return useStream(state.pipeline, camera).outputs?.faces[0].embedding;
}

export function useNames(camera?: MediaStream, gallery?: Gallery): unknown[] | undefined {
  const { pipeline: tracking } = usePipeline(faces({ track: true, mesh: true }));
  // @ts-expect-error there are no names without a gallery
  useStream(tracking, camera).outputs?.faces[0].match;
  // @ts-expect-error only tracked faces get names
  useStream(usePipeline(faces()).pipeline, camera, { gallery });
  const { outputs } = useStream(tracking, camera, { gallery, agree: 2 });
  return outputs?.faces.map(({ match, pose }) => [match?.name.length, pose?.yaw.toFixed()]);
}
