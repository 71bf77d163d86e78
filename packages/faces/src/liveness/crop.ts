import type { Image } from '@inferloom/core';
import type { Ref } from '@inferloom/core/builder';
import { applyAffine, fitSimilarity } from '@inferloom/vision/pixels/affine';
import type { FoundFace } from '../face';
import { standardFraming } from '../framing';
import type { MeshPoint } from '../mesh/types';
import { pairUp } from '../pair-up';
import type { FaceFlow } from '../preset-options';

/** For `faces({ each: faceCrop })`. Adds `crop`, the face aligned in 112×112 pixels, which a liveness check compares. */
export function faceCrop(flow: FaceFlow, face: Ref<FoundFace>, image: Ref<Image>): { crop: Ref<Image> } {
  return { crop: flow.step('crop', 'faces.align', { in: { image, landmarks: face.landmarks } }).image };
}

/** A face's mesh in the pixels of its crop. */
export function meshInCrop(mesh: MeshPoint[], landmarks: FoundFace['landmarks']): MeshPoint[] {
  const toCrop = fitSimilarity(...pairUp(landmarks, standardFraming().template));
  const scale = Math.hypot(toCrop[0], toCrop[1]);
  return mesh.map((point) => ({ ...applyAffine(toCrop, point), z: scale * point.z }));
}
