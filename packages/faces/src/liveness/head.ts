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
  /** Degrees, positive as the chin rises. */
  nod: number;
  /** From 0 to 1: how shut the more open eye is. */
  shut: number;
}

type Line = [from: number, to: number];

/** From the image's left to its right: between the corners of the eyes, and between the sides of the face. */
const ACROSS: Line[] = [
  [33, 263],
  [133, 362],
  [234, 454],
];
/** From the chin to the forehead. */
const UPWARDS: Line[] = [[152, 10]];

/** How far lines point away from the camera. Unlike `pose`, this ignores a lean, and where in the frame the face is. */
function slopeOf(mesh: MeshPoint[], lines: Line[]): number {
  const span = (axis: keyof MeshPoint): number =>
    lines.reduce((sum, [from, to]) => sum + (mesh[to] as MeshPoint)[axis] - (mesh[from] as MeshPoint)[axis], 0);
  return (Math.atan2(span('z'), Math.hypot(span('x'), span('y'))) * 180) / Math.PI;
}

/** `undefined` for a face with no mesh. */
export function headOf({ mesh, expressions, landmarks, crop }: LivenessFace, time: number): Head | undefined {
  if (!mesh || !expressions) return undefined;
  const [turn, nod] = [slopeOf(mesh, ACROSS), slopeOf(mesh, UPWARDS)];
  const shut = Math.min(expressions.eyeBlinkLeft, expressions.eyeBlinkRight);
  if (!Number.isFinite(turn + nod + shut)) return undefined;
  return { time, crop, mesh: meshInCrop(mesh, landmarks), turn, nod, shut };
}
