import { parentPort } from 'node:worker_threads';
import { createHelper } from '@inferloom/compiler/wasm/run/helper';

parentPort?.on('message', createHelper());
