import { readFileSync } from 'node:fs';
import { job } from './job.js';

const { detector, embedder } = JSON.parse(readFileSync('models.json', 'utf8'));
const models = { detector: `public/${detector}`, embedder: `public/${embedder}` };
console.log(
  await job({
    image: 'public/group.png',
    models,
    config: 'count.yaml',
    worker: new URL('./steps.ts', import.meta.url),
  }),
);
