// The public models of the benchmarks, each in its forms. docs/reference/compiler.md says how to make the exports.

import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { DATA, PYTHON, ROOT } from '../test/support/paths';
import { flags } from './arena';
import { FOLDER, filesOf } from './networks-models';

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

export const isAsked = ({ model, form }) =>
  (flags.only ?? []).every((each) => new RegExp(each, 'i').test(`${model}, ${form}`));

/** Gives the file's path from the repository's root. */
async function stage(name, source, suffix = '') {
  const path = (ending) => join(FOLDER, `${name.replace(/\W/g, '')}${ending}.onnx`);
  await mkdir(join(ROOT, FOLDER), { recursive: true });
  if (!existsSync(path(''))) await writeFile(path(''), (await filesOf({ source })).bytes);
  if (!existsSync(path(suffix))) execFileSync(PYTHON, ['bench/variants.py', path('')], { stdio: 'pipe' });
  return path(suffix);
}

export const imageCases = (networks, forms) =>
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

export const GROUPS = {
  'Image networks': imageCases(IMAGE_NETWORKS, Object.keys(FORMS)),
  Text: textCases,
  'Vision transformers': imageCases(VISION_TRANSFORMERS, ['float']),
};
