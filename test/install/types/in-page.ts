import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';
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
