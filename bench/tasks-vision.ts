// classify with ViT against transformers.js, and segment against MediaPipe's ImageSegmenter on its CPU path.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unzipSync } from 'fflate';
import sharp, { type Sharp } from 'sharp';
import { writeOnnx } from '../packages/formats/src/onnx/write';
import { readModel } from '../packages/formats/src/read-model';
import { groupPhoto, LANDSCAPE, PYTHON, ROOT } from '../test/support/paths';
import { filesOf } from './networks-models';
import { FOLDER, fromHub, transformersFiles } from './tasks-files';
import type { Task } from './tasks-race';

const VIT = ['google/vit-base-patch16-224', '3f49326eb077187dfe1c2a2bb15fbd74e6ab91e3'] as const;

function pathFor(url: string): string {
  mkdirSync(dirname(join(ROOT, url)), { recursive: true });
  return join(ROOT, url);
}

/** A PNG, so that both sides start from the same pixels. */
async function frameOf(photo: Sharp, name: string): Promise<string> {
  const url = `/${FOLDER}/vision/${name}.png`;
  await photo.resize(640, 480).toFile(pathFor(url));
  return url;
}

/** transformers.js cannot read a checkpoint, so it gets our graph of it as ONNX, with the input's name that it expects. */
async function exportVit(url: string): Promise<void> {
  if (existsSync(pathFor(url))) return;
  const { graph } = (await readModel(await filesOf({ source: `hf:${VIT.join('@')}` }), {})).runnable;
  const inputs = [{ ...graph.inputs[0], name: 'pixel_values' }];
  const rename = (name: string): string => (name === 'pixels' ? 'pixel_values' : name);
  const nodes = graph.nodes.map((node) => ({ ...node, inputs: node.inputs.map(rename) }));
  writeFileSync(pathFor(url), writeOnnx({ ...graph, inputs, nodes }));
}

/** MediaPipe's tasks need a copy with metadata, which its Python package has and its npm package lacks. */
function fetchSelfie(path: string): void {
  if (existsSync(path)) return;
  const wheel = join(dirname(path), 'mediapipe-0.10.21-cp311-cp311-manylinux_2_28_x86_64.whl');
  const download = 'download -q --no-deps --python-version 3.11 --platform manylinux_2_28_x86_64 mediapipe==0.10.21';
  execFileSync(PYTHON, ['-m', 'pip', ...download.split(' ')], { cwd: dirname(path) });
  const model = 'mediapipe/modules/selfie_segmentation/selfie_segmentation.tflite';
  writeFileSync(path, unzipSync(readFileSync(wheel), { filter: ({ name }) => name === model })[model]);
  rmSync(wheel);
}

const vit: Task = {
  title: 'classify, ViT-B/16',
  peer: 'transformers.js',
  script: 'tasks-classify-page.js',
  async prepare() {
    const classifier = await fromHub(...VIT, ['config.json', 'preprocessor_config.json', 'model.safetensors']);
    // transformers.js needs the processor's name and its defaults, which this repository leaves out.
    const processor = pathFor(`${classifier}preprocessor_config.json`);
    const settings = { ...JSON.parse(readFileSync(processor, 'utf8')), image_processor_type: 'ViTImageProcessor' };
    writeFileSync(processor, JSON.stringify({ ...settings, resample: 2, size: { width: 224, height: 224 } }));
    await exportVit(`${classifier}onnx/model.onnx`);
    const picture = await frameOf(sharp(LANDSCAPE), 'landscape');
    return { classifier, picture, repository: VIT[0], dtype: 'fp32', transformers: transformersFiles() };
  },
  inputs: { 'a canvas of 640×480': null },
  // transformers.js resizes with the canvas, and not as the model was trained.
  leastCosine: 0.98,
};

const selfie: Task = {
  title: 'segment, selfie',
  peer: 'MediaPipe',
  script: 'tasks-segment-page.js',
  async prepare() {
    const segmenter = `/${FOLDER}/vision/selfie.tflite`;
    fetchSelfie(pathFor(segmenter));
    const head = sharp(groupPhoto(3)).extract({ left: 868, top: 128, width: 640, height: 480 });
    return { segmenter, picture: await frameOf(head, 'head') };
  },
  inputs: { 'a canvas of 640×480': null },
  leastCosine: 0.97,
};

export const VISION_TASKS = [selfie, vit];
