// The networks of bench/networks.ts, as ONNX files that both engines are given.

import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { extentsAt } from '../packages/compiler/src/program/sizes';
import { schedule } from '../packages/compiler/src/schedule/schedule';
import { onnxEngine } from '../packages/engines/src/onnx/engine';
import { faces } from '../packages/faces/src/preset';
import { SFACE_RANGES } from '../packages/faces/src/sface';
import { toOnnxFile, writeOnnx } from '../packages/formats/src/onnx/write';
import { readModel } from '../packages/formats/src/read-model';
import { unpackWeights } from '../packages/graph/src/passes/unpack-weights';
import { quantise } from '../packages/graph/src/quantise/quantise';
import { configPlatform } from '../packages/node/src/config-platform';
import { ModelStore } from '../packages/store/src/store';
import { classify } from '../packages/vision/src/preset';
import { DLIB, lacking, MODEL_CACHE, ROOT, SFACE, YUNET } from '../test/support/paths';
import { seeded, uniform } from '../test/support/random';

export const FOLDER = '.cache/bench';

process.env.INFERLOOM_CACHE ??= MODEL_CACHE;
process.env.ORT_DISABLE_TELEMETRY = '1';

/** `range` is that of the input's numbers. With `ranges`, the compiler runs the file itself in integers. */
export const networksOf = (yunet = lacking('data') ? undefined : YUNET) => ({
  yunet: {
    title: 'YuNet, 640×480',
    model: () => (yunet ? { source: yunet } : faces().models.detector),
    size: [480, 640],
    range: [0, 255],
    isFloatOnly: true,
  },
  dlib: {
    title: "dlib's ResNet",
    model: () => ({ source: DLIB }),
    size: [150, 150],
    range: [-0.5, 0.5],
    takesBatches: true,
  },
  sface: {
    title: 'SFace',
    model: () => (lacking('data') ? faces().models.embedder : { source: SFACE }),
    size: [112, 112],
    range: [0, 255],
    ranges: SFACE_RANGES,
  },
  resnet50: { title: 'ResNet-50', model: () => classify().models.classifier, size: [224, 224], range: [-2, 2] },
});

export function filesOf(model) {
  const store = new ModelStore(configPlatform.store, { cache: true });
  return store.open({ ...model, model: 'network', base: pathToFileURL(ROOT).href });
}

const read = async (model, needs = {}) => (await readModel(await filesOf(model), needs)).runnable;

/** What the plain method takes, whatever an engine really does. */
async function multiplyAddsOf(runnable, size) {
  const convolutions = (await schedule(runnable)).kernels.filter((layer) => 'filters' in layer);
  return convolutions.reduce((total, { input, output, window, groups }) => {
    const factors = [
      ...extentsAt(() => ({ batch: 1, size }))(output).size,
      ...window.size,
      output.channels,
      input.channels / groups,
    ];
    return total + factors.reduce((a, b) => a * b);
  }, 0);
}

/**
 * Writes NAME.onnx, and an int8 copy laid out for each engine. Their ranges come from noise, which serves
 * for timing. Gives the network's multiply-adds.
 */
export async function writeNetwork(name, { model, size, range, ranges, isFloatOnly }, reuses) {
  const pathOf = (suffix) => join(ROOT, FOLDER, `${name}${suffix}`);
  if (reuses && existsSync(pathOf('.json'))) return JSON.parse(await readFile(pathOf('.json'), 'utf8'));
  await mkdir(join(ROOT, FOLDER), { recursive: true });
  const runnable = await read(model(), { anySize: name === 'yunet' });
  // onnxruntime-web is at its best on weights that are floats already.
  await writeFile(pathOf('.onnx'), writeOnnx(unpackWeights(runnable.graph)));
  if (ranges) await writeFile(pathOf('-compiled.onnx'), toOnnxFile(runnable).bytes);

  const shape = [1, 3, ...size];
  const sample = (seed) => ({
    [runnable.inputs[0].name]: { type: 'float32', shape, data: uniform(seeded(seed), 3 * size[0] * size[1], ...range) },
  });
  for (const layout of isFloatOnly ? [] : ['onnxruntime', ...(ranges ? [] : ['compiled'])]) {
    const engine = onnxEngine(await import('onnxruntime-node'), {});
    const copy = await quantise(runnable, { calibration: [1, 2].map(sample), heldOut: [sample(3)] }, engine, layout);
    await writeFile(pathOf(`-${layout}.onnx`), writeOnnx(copy.graph));
  }
  const multiplyAdds = await multiplyAddsOf(runnable, size);
  await writeFile(pathOf('.json'), String(multiplyAdds));
  return multiplyAdds;
}
