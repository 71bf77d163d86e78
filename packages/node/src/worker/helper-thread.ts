import { parentPort } from 'node:worker_threads';
import { createHelper } from '@inferloom/compiler/helper';

parentPort?.on('message', createHelper());
