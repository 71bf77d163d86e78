import type { Image } from '@inferloom/core';
import type { PoseAnchor } from '@inferloom/core/model';
import { SKIN_POINTS } from '@inferloom/formats/tflite/face-landmarker/contours';
import { fitSimilarity3d, type Similarity, type Vector } from './procrustes';
import type { MeshPoint, Pose } from './types';

const DEGREES = 180 / Math.PI;
/** An image does not say what lens took it, so this is MediaPipe's assumption. */
const VERTICAL_FIELD_OF_VIEW = 63 / DEGREES;

/**
 * Fits the standard face to a mesh, as a camera would see it. Undoing the perspective takes the face's distance, which
 * follows from the scale of the fit, so the fit is made three times. `undefined` for points that are no face's shape.
 */
export function poseOf(
  mesh: MeshPoint[],
  anchors: PoseAnchor[],
  { width, height }: Pick<Image, 'width' | 'height'>,
): Pose | undefined {
  const [standard, weights] = [anchors.map(({ position }) => position), anchors.map(({ weight }) => weight)];
  const fit = (points: Vector[]): Similarity => fitSimilarity3d(standard, points, weights);
  const unit = (2 * Math.tan(VERTICAL_FIELD_OF_VIEW / 2)) / height;
  const middle = mesh.slice(0, SKIN_POINTS).reduce((sum, { z }) => sum + z, 0) / SKIN_POINTS;
  // Around a plane at a distance of 1, with y up and z towards the camera.
  const projected = anchors.map(({ index }): Vector => {
    const { x, y, z } = mesh[index] as MeshPoint;
    return [(x - width / 2) * unit, (height / 2 - y) * unit, (middle - z) * unit];
  });
  const unproject = (scale: number): Vector[] =>
    projected.map(([x, y, z]) => [(x * (1 - z)) / scale, (y * (1 - z)) / scale, (z - 1) / scale]);

  const first = fit(projected).scale;
  const { rotation, scale, shift } = fit(unproject(first * fit(unproject(first)).scale));
  const matrix = [...rotation.flatMap((column) => [...column.map((value) => value * scale), 0]), ...shift, 1];
  if (!matrix.every(Number.isFinite)) return undefined;
  const [across, up, forward] = rotation;
  return {
    yaw: Math.atan2(-across[2], Math.hypot(across[0], across[1])) * DEGREES,
    pitch: Math.atan2(-up[2], forward[2]) * DEGREES,
    roll: Math.atan2(-across[1], across[0]) * DEGREES,
    matrix,
  };
}
