import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { realModels } from '../../../../test/oracles/openvino/real-models';
import { DATA, LANDSCAPE } from '../../../../test/support/paths';
import { ask } from './oracle';

export const FACE_DATA = join(DATA, 'ovms/issue-2625');

/** Photos with no face, one and seven. */
export const PHOTOS = [
  { path: LANDSCAPE, faces: 0 },
  { path: join(DATA, 'crews/people/peggy_whitson/portrait.jpg'), faces: 1 },
  { path: join(DATA, 'crews/groups/sts-106.jpg'), faces: 7 },
];

/**
 * Writes an OVMS user's face recognition config into a folder, with only its two model paths changed.
 * `expected` has what OpenVINO and OpenCV give for each photo. It needs Python, the evaluation data and the hub.
 */
export async function faceRecognition(folder) {
  const models = await realModels();
  const text = readFileSync(join(FACE_DATA, 'config.json'), 'utf8')
    .replace('"/models/face-detection-xdl-0813/"', JSON.stringify(models.detector))
    .replace('"/models/arc_face/"', JSON.stringify(models.embedder));
  const config = join(folder, 'config.json');
  mkdirSync(folder, { recursive: true });
  writeFileSync(config, text);

  const params = {
    ...{ width: 300, height: 300, detector: models.detectorXml, embedder: models.embedderXml },
    ...{ target_image_width: 112, target_image_height: 112, confidence_threshold: 0.3 },
    ...{ original_image_layout: 'NHWC', target_image_layout: 'NHWC' },
  };
  return { config, models, expected: ask(PHOTOS.map(({ path }) => ['face_recognition', { ...params, path }, {}])) };
}

/** How far each output may be from that. Pixels run to 255, and features to about 10. */
export const TOLERANCES = { face_images: 0.05, face_coordinates: 1e-4, confidence_levels: 1e-3, face_tokens: 0.01 };
