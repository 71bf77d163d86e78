import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';

const worker = () => new Worker(new URL('./steps.ts', import.meta.url), { type: 'module' });
const pipeline = await createPipeline(faces(), { backend: 'webgpu', worker });
await pipeline.run({ image: document.createElement('video') });
await pipeline.run({ image: new ImageData(1, 1) });
// @ts-expect-error a page has no CUDA
await createPipeline(faces(), { backend: 'cuda' });
