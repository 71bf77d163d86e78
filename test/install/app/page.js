import config from './count.yaml?url';
import { job } from './job.js';
import models from './models.json';

const worker = () => new Worker(new URL('./steps.ts', import.meta.url), { type: 'module' });
document.querySelector('output').textContent = await job({
  image: document.querySelector('img'),
  models,
  config,
  worker,
}).catch(String);
