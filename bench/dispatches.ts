// What a steady run asks of a WebGPU device, on the compiler and on onnxruntime-web. Any adapter will do, since no kernel
// is timed: npm run bench -- dispatches [--only REGEXP]…
import { existsSync } from 'node:fs';
import { inArena } from './arena';
import { GROUPS, imageCases, isAsked } from './models-cases';
import { FOLDER, networksOf } from './networks-models';
import { printTable } from './table';
import { bundle, openWorker } from './turns';

const { yunet, sface } = networksOf();
const faces = [
  ...imageCases({ YuNet: [yunet.model().source, 640] }, ['float']),
  ...imageCases({ SFace: [sface.model().source, 112] }, ['float']),
];
const cases = [...faces, ...Object.values(GROUPS).flat()].filter(
  (each) => isAsked(each) && (!each.source || existsSync(each.source)),
);

await bundle('dispatches-worker.ts', FOLDER);
const rows = await inArena(['--enable-unsafe-webgpu'], async (_, browser, { origin }) => {
  const found = [];
  for (const { model, form, file, input } of cases) {
    const url = `/${await file()}`;
    async function count(engine) {
      const worker = await openWorker(browser, origin, `/${FOLDER}/dispatches-worker.js`);
      // The peer lacks kernels for some forms, and cannot capture a graph that has a node on the CPU.
      const failed = (error) => (engine === 'compiled' ? Promise.reject(error) : undefined);
      return worker
        .call('count', { engine, url, hasUnreadInputs: model === 'SFace', ...input })
        .catch(failed)
        .finally(worker.close);
    }
    const [ours, theirs, captured] = [await count('compiled'), await count('onnxruntime'), await count('captured')];
    const pair = (key) => `${ours[key]} / ${theirs?.[key] ?? 'fails'}`;
    const share = (key, peer) => (peer ? `${Math.round((100 * ours[key]) / peer[key])}%` : '');
    found.push([
      model,
      form,
      pair('dispatches'),
      share('dispatches', theirs),
      ...['submissions', 'reads', 'made'].map(pair),
      ours.ms.toFixed(2),
      share('ms', theirs),
      share('ms', captured),
    ]);
    console.error(found.at(-1).join('; '));
  }
  return found;
});
printTable(
  [
    'Model',
    'Form',
    'Dispatches',
    'Share',
    'Submissions',
    'Read-backs',
    'Objects made',
    'Script, ms',
    'Share',
    'Share of a replay',
  ],
  rows,
);
