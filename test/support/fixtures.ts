import { cp, mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { BLAZEFACE, DLIB, FIXTURES, lacking, SFACE, YUNET } from './paths';
import { pictures } from './pictures';
import { standIns, tinyModels } from './tiny-models';

/** Paths under the fixtures. Without the evaluation data, BlazeFace stands in for YuNet. */
export const FACE_MODELS = {
  detector: lacking('data') ? 'blazeface.json' : 'yunet.onnx',
  embedder: 'face_recognition_model-weights_manifest.json',
};

export async function writeFixtures() {
  await rm(FIXTURES, { recursive: true, force: true });
  for (const [name, content] of Object.entries({ ...tinyModels(), ...standIns(), ...(await pictures()) })) {
    await mkdir(dirname(join(FIXTURES, name)), { recursive: true });
    await writeFile(join(FIXTURES, name), await content);
  }
  const copies = {
    'blazeface.json': BLAZEFACE,
    'blazeface.bin': join(dirname(BLAZEFACE), 'blazeface.bin'),
    [FACE_MODELS.embedder]: DLIB,
    'face_recognition_model.bin': join(dirname(DLIB), 'face_recognition_model.bin'),
    ...(lacking('data') ? {} : { 'yunet.onnx': YUNET, 'sface.onnx': SFACE }),
  };
  for (const [name, source] of Object.entries(copies)) await cp(source, join(FIXTURES, name));
}
