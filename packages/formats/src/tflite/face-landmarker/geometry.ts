// The standard face in a landmarker's bundle. The numbers of the fields are those of MediaPipe's
// geometry_pipeline_metadata.proto and mesh_3d.proto.

import type { PoseAnchor } from '@inferloom/core/model';
import { invalid } from '@inferloom/graph/errors';
import { guarded } from '../../guarded';
import { Message } from '../../onnx/message';
import { SKIN_POINTS } from './contours';

const METADATA = { mesh: 1, anchors: 2 };
const VERTICES = 3;
const ANCHOR = { index: 1, weight: 2 };
/** A position, and a place in a texture. */
const NUMBERS_A_VERTEX = 5;
/** The published file has 19 kB. */
const MAX_BYTES = 2 ** 20;
/** Fewer fix no rotation in space. */
const MIN_ANCHORS = 4;

const FAULT = 'its standard face is damaged';

export function readPoseAnchors(bytes: Uint8Array): PoseAnchor[] {
  if (bytes.length > MAX_BYTES) invalid(`its standard face has ${bytes.length} bytes, over the limit of 1 MB`);
  const anchors = guarded(FAULT, () => {
    const metadata = Message.of(bytes);
    const vertices = metadata.message(METADATA.mesh).floats(VERTICES);
    if (vertices.length !== SKIN_POINTS * NUMBERS_A_VERTEX) invalid(FAULT);
    return metadata.map(METADATA.anchors, (anchor) => {
      const index = anchor.integer(ANCHOR.index);
      const position = [0, 1, 2].map((axis) => vertices[index * NUMBERS_A_VERTEX + axis]);
      return { index, position, weight: anchor.floats(ANCHOR.weight).pop() } as PoseAnchor;
    });
  });
  const isSound = ({ position, weight }: PoseAnchor): boolean =>
    weight > 0 && [...position, weight].every(Number.isFinite);
  const fits = anchors.length >= MIN_ANCHORS && anchors.length <= SKIN_POINTS && anchors.every(isSound);
  return fits ? anchors : invalid(FAULT);
}
