// Joins the two networks of MediaPipe's face landmarker into one model, so that the bundle is named, downloaded, cached
// and compared with a server's once.

import { failure, quoted } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import type { ReadModel } from '../../format';
import { Zip } from '../../zip';
import { parseDocument } from '../document';
import { partOf } from '../part';
import { isModel } from '../sniff';
import { checkOperators, translate } from '../translate';
import { MESH_CONTOURS, MESH_POINTS, PUPILS } from './contours';
import { readPoseAnchors } from './geometry';

const FILES = {
  mesh: 'face_landmarks_detector.tflite',
  blendshapes: 'face_blendshapes.tflite',
  geometry: 'geometry_pipeline_metadata_landmarks.binarypb',
};
const CROP_SIDE = 256;
const BLENDSHAPES = 52;

/** The outputs of one of the bundle's networks, which must start with tensors of these shapes' sizes. */
function applyNetwork(zip: Zip, name: string, input: g.Value, shapes: number[][]): g.Value[] {
  return g.within(name, () => {
    const bytes = zip.read(name);
    if (!isModel(bytes)) g.invalid('it is not a TFLite file');
    const part = partOf(parseDocument(bytes));
    checkOperators(part);
    const sides = part.inputs.map(({ tensor }) => tensor.signature.slice(1));
    if (sides.length !== 1 || String(sides) !== String(input.shape.slice(1)))
      g.invalid(`it does not take one tensor of [${input.shape}]`);
    const outputs = translate(part, [{ value: input }], {}, bytes.length);
    return shapes.map((shape, at) => g.reshape(outputs[at]?.value ?? g.invalid('it has too few outputs'), shape));
  });
}

/**
 * The model takes `crop`, in RGB from 0 to 1. It gives `points` in the crop's pixels, the logit `presence`, and
 * `expressions`, which are read from the points as rows (x, y) times the input `rotation`.
 */
export function readFaceLandmarker(bytes: Uint8Array): ReadModel {
  const zip = new Zip(bytes);
  const missing = Object.values(FILES).filter((name) => !zip.has(name));
  if (missing.length > 0) {
    const reason = `it is not a face landmarker with blendshapes, since it has no ${quoted(missing)}.`;
    throw failure('invalid-config', reason, "Name MediaPipe's face_landmarker.task.");
  }
  const crop = g.placeholder('float32', [1, CROP_SIDE, CROP_SIDE, 3]);
  const rotation = g.placeholder('float32', [1, 2, 2]);
  const [points, presence] = applyNetwork(zip, FILES.mesh, crop, [[1, MESH_POINTS, 3], [1]]) as [g.Value, g.Value];

  // The second network reads the contours' points, in the order of their indices.
  const indices = [...new Set([...Object.values(MESH_CONTOURS).flat(), ...PUPILS])].sort((a, b) => a - b);
  const flat = g.gather(g.gather(points, g.integers(indices), 1), g.integers([0, 1]), 2);
  const [expressions] = applyNetwork(zip, FILES.blendshapes, g.matMul(flat, rotation), [[1, BLENDSHAPES]]) as [g.Value];

  const named = (values: Record<string, g.Value>): g.Named[] =>
    Object.entries(values).map(([name, value]) => ({ name, value }));
  return {
    runnable: g.buildModel(named({ crop, rotation }), g.sinkTransposes(named({ points, presence, expressions }))),
    postprocessing: { poseAnchors: readPoseAnchors(zip.read(FILES.geometry)) },
  };
}
