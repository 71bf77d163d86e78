import { failure, type Image, type Model, type ModelInfo, type Tensor } from '@inferloom/core';
import type { PoseAnchor } from '@inferloom/core/model';
import { MESH_POINTS } from '@inferloom/formats/tflite/face-landmarker/contours';
import { sigmoid } from '@inferloom/graph/tensor/map';
import { tensorWriter } from '@inferloom/vision/pixels/to-tensor';
import { applyAffine } from '@inferloom/vision/pixels/warp';
import { EXPRESSIONS } from './expressions';
import { cropRegion, type Region, transformOf } from './region';
import type { Expressions, MeshPoint } from './types';

/** What the model makes of one region. */
export interface Reading {
  mesh: MeshPoint[];
  expressions: Expressions;
  /** The probability that the region holds a face. */
  presence: number;
}

export interface Landmarker {
  anchors: PoseAnchor[];
  read(image: Image, region: Region, model: Model): Promise<Reading>;
}

const QUARTER_TURN = Math.PI / 2;

/** MediaPipe reads expressions from the points as they lean in the image. So does this, but for a sideways image's whole quarter turns. */
function rotationFor({ roll }: Region): Tensor {
  const lean = roll - Math.round(roll / QUARTER_TURN) * QUARTER_TURN;
  const [cos, sin] = [Math.cos(lean), Math.sin(lean)];
  return { type: 'float32', shape: [1, 2, 2], data: Float32Array.of(cos, sin, -sin, cos) };
}

export function asLandmarker({ name, inputs, postprocessing }: ModelInfo): Landmarker {
  const [anchors, pixels] = [postprocessing?.poseAnchors, inputs[0]?.shape?.[1]];
  if (!anchors || !pixels) {
    const reason = `The model "${name}" is not a face landmarker's bundle.`;
    throw failure('unsupported-model', reason, "Name MediaPipe's face_landmarker.task, whole.");
  }
  const write = tensorWriter({ layout: 'nhwc', colour: 'rgb', mean: 0, scale: 255, type: 'float32' });

  const read: Landmarker['read'] = async (image, region, model) => {
    const crop = write(await cropRegion(image, region, pixels));
    const outputs = await model.run({ crop, rotation: rotationFor(region) });
    const valueAt = (output: string, at: number): number => outputs[output]?.data[at] as number;
    const toSource = transformOf(region, pixels);
    const mesh = Array.from({ length: MESH_POINTS }, (_, i) => {
      const { x, y } = applyAffine(toSource, { x: valueAt('points', 3 * i), y: valueAt('points', 3 * i + 1) });
      // MediaPipe's depths grow as a head tilts in an image that is not square. These do not.
      return { x, y, z: (valueAt('points', 3 * i + 2) * region.side) / pixels };
    });
    const expressions = Object.fromEntries(EXPRESSIONS.map((each, at) => [each, valueAt('expressions', at)]));
    return { mesh, expressions: expressions as Expressions, presence: sigmoid(valueAt('presence', 0)) };
  };
  return { anchors, read };
}
