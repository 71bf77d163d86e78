import { defineStep, described, fraction, options, withDefault } from '@inferloom/core';
import { BOX, hasArea } from '@inferloom/vision/boxes/box';
import type { Box } from '@inferloom/vision/pixels/image';
import type { Point } from '@inferloom/vision/pixels/warp';
import * as z from 'zod/mini';
import { LANDMARKS } from '../face';
import { EXPRESSIONS, type Expression } from './expressions';
import { asLandmarker } from './landmarker';
import { poseOf } from './pose';
import { isAlike, regionOfFace, regionOfMesh } from './region';

const MESH = [{ x: 'number', y: 'number', z: 'number' }] as const;
const POSE = { yaw: 'number', pitch: 'number', roll: 'number', matrix: 'number[]' } as const;
const STRENGTHS = Object.fromEntries(EXPRESSIONS.map((name) => [name, 'number'])) as Record<Expression, 'number'>;

const isInside = ({ x, y }: Point, box: Box): boolean =>
  x >= box.x && x <= box.x + box.width && y >= box.y && y <= box.y + box.height;

export const mesh = defineStep({
  name: 'faces.mesh',
  description:
    "Gives a detected face's 478 points, the pose of its head and its expressions, with MediaPipe's face landmarker. All three are left out where that model sees no face.",
  options: options({
    model: described("MediaPipe's `face_landmarker.task`.", z.string()),
    minPresence: withDefault('A face that the model is less sure of gets no mesh.', fraction, 0.5),
  }),
  models: { model: { task: 'face-landmarker' } },
  // Any reduction will do, since it decodes the whole image when a face is small.
  images: { gpu: true, borrow: true, maxReduction: () => Number.POSITIVE_INFINITY },
  inputs: { image: 'image', box: BOX, landmarks: LANDMARKS },
  outputs: { 'mesh?': MESH, 'pose?': POSE, 'expressions?': STRENGTHS },
  load: ({ models: { model } }) => asLandmarker(model),
  async run({ image, box, landmarks }, { options: { minPresence }, models: { model }, state: { anchors, read } }) {
    if (!hasArea(box)) return {};
    const region = regionOfFace(box, landmarks);
    const first = await read(image, region, model);
    // A detector frames a turned or tilted face badly, and the mesh shows how to do better.
    const better = regionOfMesh(first.mesh);
    const isSettled = first.presence >= minPresence && isAlike(region, better);
    const reading = isSettled ? first : await read(image, better, model);
    // In a crowd, the model may have moved on to a neighbour.
    const isOwn = isInside(regionOfMesh(reading.mesh).centre, box);
    const pose = reading.presence >= minPresence && isOwn && poseOf(reading.mesh, anchors, image);
    return pose ? { mesh: reading.mesh, pose, expressions: reading.expressions } : {};
  },
  shapes: () => ({ 'pose.matrix': { type: 'float64', shape: [16] } }),
});
