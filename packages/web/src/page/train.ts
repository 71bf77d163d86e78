// What `inferloom/train` exports in a page.
import { type Train, trainWith } from '@inferloom/train/client';
import { linkWorker } from './link';

export type * from '@inferloom/train/public';

// Bundlers follow exactly this form.
const startWorker = (): Worker => new Worker(new URL('./train-worker.js', import.meta.url), { type: 'module' });

export const train: Train = trainWith((onDeath) => linkWorker(startWorker, onDeath));
