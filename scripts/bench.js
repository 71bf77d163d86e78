// npm run bench -- [report|photo|start|stream|memory|load|download|match|cluster|people|networks|tflite|tasks|models|pmml|server|python|tables|spark|train|bulk|dispatches|pack-gpu] [FLAGS…]
import { spawnSync } from 'node:child_process';
import { root, setUp } from './set-up.js';

const BENCHMARKS = [
  'report',
  'photo',
  'start',
  'stream',
  'memory',
  'load',
  'download',
  'match',
  'cluster',
  'people',
  'networks',
  'tflite',
  'tasks',
  'models',
  'pmml',
  'server',
  'python',
  'tables',
  'spark',
  'train',
  'bulk',
  'dispatches',
  'pack-gpu',
];
const args = process.argv.slice(2);
const name = BENCHMARKS.includes(args[0]) ? args.shift() : 'photo';

setUp();
const { status } = spawnSync(process.execPath, ['scripts/run-typescript.js', `bench/${name}.ts`, ...args], {
  cwd: root,
  stdio: 'inherit',
});
process.exitCode = status ?? 1;
