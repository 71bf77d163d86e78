// What `inferloom/train` exports in Node.
import { type Train, trainWith } from '@inferloom/train/client';
import { startThread } from './thread';

export type * from '@inferloom/train/public';

export const train: Train = trainWith((onDeath) => startThread(onDeath, { entry: 'train-worker.js' }));
