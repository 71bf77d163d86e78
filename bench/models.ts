// Public models on the compiler and on onnxruntime-web, with the same file on both sides:
// npm run bench -- models [--only REGEXP]…
// Each --only keeps the rows whose model and form match, as in "yolov8n, static". docs/reference/compiler.md says how
// to make the exports.

import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { schedule } from '../packages/compiler/src/schedule/schedule';
import { readOnnx } from '../packages/formats/src/onnx/read';
import { cosine } from '../test/oracles/vision/tools';
import { DATA, PYTHON, ROOT } from '../test/support/paths';
import { flags } from './arena';
import { FOLDER, filesOf } from './networks-models';
import { printTable } from './table';
import { withRaces } from './turns';

const exported = (name) => join(ROOT, '.cache/exports', `${name}.onnx`);
const IMAGE_NETWORKS = {
  FastestDet: [join(DATA, 'models/FastestDet.onnx'), 352],
  UltraFace: [join(DATA, 'models/ultraface-RFB-320.onnx'), 240, 320],
  'ShuffleNet v2': [exported('shufflenet'), 224],
  'MobileNetV3-Small': [exported('mobilenet_v3'), 224],
  YOLOv5n: [exported('yolov5n'), 640],
  YOLOv8n: [exported('yolov8n'), 640],
  'Feature pyramid': [exported('pyramid'), 256],
  'U-Net': [exported('unet'), 256],
  DeepLabV3: [exported('deeplab'), 256],
};
const VISION_TRANSFORMERS = {
  'ViT-B/16': [exported('vit'), 224],
  'DINOv2-small': [exported('dinov2'), 224],
  DETR: [exported('detr'), 480, 640],
};
const FORMS = { float: '', float16: '.float16', 'static int8': '.static', 'dynamic int8': '.dynamic' };
const MINILM = { float: 'model', 'dynamic int8': 'model_quantized' };
/** The tokens of each text in a batch, which is padded to the longest. */
const TEXTS = [[16], [64], [256], Array(8).fill(32), [64, 48, 40, 32, 24, 20, 16, 12]];

/** The peer has the first two, and no relaxed SIMD in either. */
const SETTINGS = [{ threads: 1 }, { threads: 2 }, { threads: 1, isPlain: true }];
/** Rounding to 8 bits amplifies the last digits, the more so with random weights. */
const leastCosine = (form) => ({ float: 0.99999, float16: 0.999 })[form] ?? 0.95;

const isAsked = ({ model, form }) =>
  (flags.only ?? []).every((each) => new RegExp(each, 'i').test(`${model}, ${form}`));

/** Gives the file's path from the repository's root. */
async function stage(name, source, suffix = '') {
  const path = (ending) => join(FOLDER, `${name.replace(/\W/g, '')}${ending}.onnx`);
  await mkdir(join(ROOT, FOLDER), { recursive: true });
  if (!existsSync(path(''))) await writeFile(path(''), (await filesOf({ source })).bytes);
  if (!existsSync(path(suffix))) execFileSync(PYTHON, ['bench/variants.py', path('')], { stdio: 'pipe' });
  return path(suffix);
}

const imageCases = (networks, forms) =>
  Object.entries(networks).flatMap(([model, [source, height, width = height]]) =>
    forms.map((form) => ({
      model,
      form,
      source,
      file: () => stage(model, source, FORMS[form]),
      input: { shape: [1, 3, height, width], range: [0, 1] },
    })),
  );

const textCases = Object.entries(MINILM).flatMap(([form, name]) =>
  TEXTS.map((lengths) => ({
    model: `MiniLM, ${lengths.length} × ${new Set(lengths).size > 1 ? `${lengths.at(-1)} to ` : ''}${lengths[0]} tokens`,
    form,
    file: () => stage(name, `hf:Xenova/all-MiniLM-L6-v2/onnx/${name}.onnx`),
    input: { shape: [lengths.length, lengths[0]], lengths },
  })),
);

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

const groups = {
  'Image networks': imageCases(IMAGE_NETWORKS, Object.keys(FORMS)),
  Text: textCases,
  'Vision transformers': imageCases(VISION_TRANSFORMERS, ['float']),
};
const times = (ratio) => `${ratio.toFixed(2)}×`;
const rows = [];
await withRaces(async (startRace) => {
  for (const [group, cases] of Object.entries(groups)) {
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
