// Public models on the compiler and on onnxruntime-web, with the same file on both sides:
// npm run bench -- models [--only REGEXP]…
// Each --only keeps the rows whose model and form match, as in "yolov8n, static". docs/reference/compiler.md says how
// to make the exports.

import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { schedule } from '../packages/compiler/src/schedule/schedule';
import { readOnnx } from '../packages/formats/src/onnx/read';
import { cosine } from '../test/oracles/vision/tools';
import { GROUPS, isAsked } from './models-cases';
import { printTable } from './table';
import { withRaces } from './turns';

/** The peer has the first two, and no relaxed SIMD in either. */
const SETTINGS = [{ threads: 1 }, { threads: 2 }, { threads: 1, isPlain: true }];
/** Rounding to 8 bits amplifies the last digits, the more so with random weights. */
const leastCosine = (form) => ({ float: 0.99999, float16: 0.999 })[form] ?? 0.95;

/** What the plain method takes: the count for a typical input, scaled by the area or the tokens. */
async function multiplyAddsOf(path, { shape }) {
  const { work, kernels } = await schedule((await readOnnx({ bytes: await readFile(path) }, {})).runnable);
  const { size } = kernels.find(({ kind }) => kind === 'import').input;
  return (work.multiplyAdds * shape[0] * (shape.length > 2 ? shape[2] * shape[3] : shape[1])) / size[0] / size[1];
}

async function race({ model, form, file, input }, { enter, finish }) {
  const path = await file();
  const open = (engine, setting) => enter(!setting.isPlain, 'open', { engine, url: `/${path}`, ...input, ...setting });
  const product = await enter(true, 'openProduct', 'float');
  const pairs = [];
  for (const setting of SETTINGS) {
    const pair = [await open('compiled', setting), await open('onnxruntime', SETTINGS[setting.threads - 1])];
    const agreement = cosine(pair[0].opened, pair[1].opened);
    if (!(agreement >= leastCosine(form)))
      throw new Error(`${model}, ${form}: the engines agree only to ${agreement}.`);
    pairs.push(pair);
  }
  await finish();
  const share = (await multiplyAddsOf(path, input)) / pairs[0][0].ms / (product.opened / product.ms);
  return { model, form, ms: pairs[0][0].ms, ratios: pairs.map(([ours, theirs]) => theirs.ms / ours.ms), share };
}

const times = (ratio) => `${ratio.toFixed(2)}×`;
const rows = [];
await withRaces(async (startRace) => {
  for (const [group, cases] of Object.entries(GROUPS)) {
    const results = [];
    for (const each of cases.filter(isAsked)) {
      if (each.source && !existsSync(each.source)) console.error(`Left out ${each.model}: there is no ${each.source}.`);
      else results.push(await race(each, startRace()));
    }
    for (const { model, form, ms, ratios, share } of results)
      rows.push([model, form, ms.toFixed(1), ...ratios.map(times), `${Math.round(100 * share)}%`]);
    const mean = (_, at) => results.reduce((total, { ratios }) => total * ratios[at] ** (1 / results.length), 1);
    if (results.length > 1) rows.push([`**${group}**`, 'Geometric mean', '', ...SETTINGS.map(mean).map(times), '']);
  }
});
printTable(['Model', 'Form', 'ms', '1 thread', '2 threads', 'Plain SIMD', 'Share of the float product'], rows);
