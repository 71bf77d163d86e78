import type { Expression } from './expressions';

/** In the image's pixels. `z` is depth on the same scale: 0 at the middle of the head, and less nearer the camera. */
export interface MeshPoint {
  x: number;
  y: number;
  z: number;
}

/** How a head is turned, in degrees. All three are 0 when it is upright and faces the camera's plane. */
export interface Pose {
  /** Positive when it looks towards the image's right. */
  yaw: number;
  /** Positive when it looks up. */
  pitch: number;
  /** Positive when it leans clockwise in the image. */
  roll: number;
  /**
   * MediaPipe's 4×4 transformation matrix, column by column as in WebGL. It takes the standard face, in centimetres, into
   * the space of a camera that looks down −z with a vertical field of view of 63°.
   */
  matrix: number[];
}

/** How strongly each expression shows, from 0 to 1. Left and right are the person's own. */
export type Expressions = Record<Expression, number>;

/** What `faces({ mesh: true })` adds. All three are null where the mesh's model sees no face, as in a full profile. */
export interface FaceMesh {
  /** 478 points, in MediaPipe's order. */
  mesh: MeshPoint[] | null;
  pose: Pose | null;
  expressions: Expressions | null;
}
