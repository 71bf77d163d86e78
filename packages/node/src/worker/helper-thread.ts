import { parentPort } from 'node:worker_threads';
import { createHelper } from '@inferloom/engines/compiled/helper';

parentPort?.on('message', createHelper());
