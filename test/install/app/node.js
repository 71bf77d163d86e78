import { readFileSync } from 'node:fs';
import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';

const names = JSON.parse(readFileSync('models.json', 'utf8'));
const [image, detector, embedder] = ['group.png', names.detector, names.embedder].map((name) => `public/${name}`);
const worker = new URL('./steps.ts', import.meta.url);

const pipeline = await createPipeline(faces({ detector, embedder }));
const { faces: found } = await pipeline.run({ image });
const counter = await createPipeline('count.yaml', { worker, models: { detector } });
const { count } = await counter.run({ image });
await Promise.all([pipeline.dispose(), counter.dispose()]);
const { name, reason } = pipeline.backend;
console.log(
  JSON.stringify({ faces: found.length, length: found[0].embedding.length, counted: count, backend: name, reason }),
);
