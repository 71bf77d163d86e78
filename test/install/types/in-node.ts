import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';

const pipeline = await createPipeline(faces(), { backend: 'cuda', worker: new URL('./steps.ts', import.meta.url) });
await pipeline.run({ image: 'photo.jpg' });
await pipeline.run({ image: Buffer.alloc(0) });
// @ts-expect-error Node takes the module's URL
await createPipeline(faces(), { worker: () => ({}) });
