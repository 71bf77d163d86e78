import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writeOnnx } from '../../../packages/formats/src/onnx/write';
import { readModel } from '../../../packages/formats/src/read-model';
import { nodeStore } from '../../../packages/store/src/node/files';
import { ModelStore } from '../../../packages/store/src/store';
import { DATA, MODEL_CACHE } from '../../support/paths';
import { cached, python } from './oracle';

const DETECTOR = join(DATA, 'konduit/examples/data/facedetector/facedetector.onnx');
const RESNET = 'hf:timm/resnet18.a1_in1k@491b427b45c94c7fb0e78b5474cc919aff584bbf';

async function resNetAsOnnx() {
  process.env.INFERLOOM_CACHE = MODEL_CACHE;
  const files = await new ModelStore(nodeStore, { cache: true }).open({ source: RESNET, model: 'resnet', base: '' });
  const { runnable } = await readModel(files, {});
  await files.keep();
  return writeOnnx(runnable.graph);
}

/**
 * Two real networks as IR, made by OpenVINO on first use. It needs Python, the evaluation data and the hub.
 * Each path is a model's folder, with its files in `1/`. Both take BGR from 0 to 255.
 *
 * - `detector`: `input` [1,3,300,300] to `output` [1,1,200,7], from a DetectionOutput. Faces are label 1.
 * - `embedder`: `input.1` [1,3,112,112] to `338` [1,512], the features of ResNet-18.
 */
export async function realModels(precision: 'fp32' | 'fp16' = 'fp32') {
  const folder = await cached('real', ['real_models.py'], async (draft) => {
    const resnet = join(draft, 'resnet.onnx');
    await writeFile(resnet, await resNetAsOnnx());
    await python('real_models.py', [draft, DETECTOR, resnet]);
    await rm(resnet);
  });
  const [detector, embedder] = ['detector', 'embedder'].map((name) =>
    join(folder, precision === 'fp32' ? name : `${name}-fp16`),
  );
  return {
    detector,
    embedder,
    detectorXml: join(detector, '1/detector.xml'),
    embedderXml: join(embedder, '1/embedder.xml'),
  };
}
