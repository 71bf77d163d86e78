import type { Image } from '@inferloom/core';
import type { MeshPoint } from '../mesh/types';
import { meshInCrop } from './crop';
import type { LivenessFace } from './types';

/** What the challenges need of one frame's face. */
export interface Head {
  time: number;
  crop: Image;
  /** In the crop's pixels. */
  mesh: MeshPoint[];
  /** Degrees from the line to the camera, positive towards the image's right. */
  turn: number;
  /** From 0 to 1: how shut the more open eye is. */
  shut: number;
}

/** The corners of the eyes and the sides of the face: each point on the image's left, then its twin. */
const TWINS = [
  [33, 263],
  [133, 362],
  [234, 454],
] as const;

/** Unlike `pose.yaw`, this is 0 for someone who looks at the camera from the edge of the frame, and ignores a lean. */
function turnOfMesh(mesh: MeshPoint[]): number {
  const span = (axis: keyof MeshPoint): number =>
    TWINS.reduce((sum, [from, to]) => sum + (mesh[to] as MeshPoint)[axis] - (mesh[from] as MeshPoint)[axis], 0);
  return (Math.atan2(span('z'), Math.hypot(span('x'), span('y'))) * 180) / Math.PI;
}

/** `undefined` for a face with no mesh. */
export function headOf({ mesh, expressions, landmarks, crop }: LivenessFace, time: number): Head | undefined {
  if (!mesh || !expressions) return undefined;
  const [turn, shut] = [turnOfMesh(mesh), Math.min(expressions.eyeBlinkLeft, expressions.eyeBlinkRight)];
  return Number.isFinite(turn + shut) ? { time, crop, mesh: meshInCrop(mesh, landmarks), turn, shut } : undefined;
}
