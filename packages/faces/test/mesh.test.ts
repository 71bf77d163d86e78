import { readFileSync } from 'node:fs';
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { unzipSync, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { modelFiles, runStep } from '../../../test/oracles/vision/tools';
import { FACE_TASK, needs } from '../../../test/support/paths';
import { readModel } from '../../formats/src/read-model';
import { readPoseAnchors } from '../../formats/src/tflite/face-landmarker/geometry';
import { poseOf } from '../src/mesh/pose';
import { mesh } from '../src/mesh/step';

/** Eyes, nose tip, chin and ears, in centimetres: x right, y up, z towards the camera. */
const HEAD = [
  [-4, 3, 0],
  [4, 3, 0],
  [0, 0, 4],
  [0, -8, 1],
  [-7, 2, -3],
  [7, 0, -2],
];
const ANCHORS = HEAD.map((position, index) => ({ index, position, weight: 1 + index }));
const SIZE = { width: 640, height: 480 };
const DISTANCE = 60;

/** The head after a turn, as a pinhole camera with a field of view of 63° sees it. */
function photograph(turn) {
  const focal = SIZE.height / 2 / Math.tan((31.5 * Math.PI) / 180);
  const points = HEAD.map(turn).map(([x, y, z]) => {
    const scale = focal / (DISTANCE - z);
    return { x: 320 + x * scale, y: 240 - y * scale, z: (-z * focal) / DISTANCE };
  });
  return Array.from({ length: 478 }, (_, index) => points[index % points.length]);
}

const [COS, SIN] = [Math.cos(Math.PI / 6), Math.sin(Math.PI / 6)];

test.for([
  ['the nose to the right', ([x, y, z]) => [COS * x + SIN * z, y, COS * z - SIN * x], [30, 0, 0]],
  ['the nose up', ([x, y, z]) => [x, COS * y + SIN * z, COS * z - SIN * y], [0, 30, 0]],
  ['the crown to the right', ([x, y, z]) => [COS * x + SIN * y, COS * y - SIN * x, z], [0, 0, 30]],
  ['the crown at the left', ([x, y, z]) => [-y, x, z], [0, 0, -90]],
])('the pose of a head with %s', ([, turn, angles]) => {
  const { yaw, pitch, roll, matrix } = poseOf(photograph(turn), ANCHORS, SIZE);
  for (const [index, angle] of [yaw, pitch, roll].entries()) expect(angle).toBeCloseTo(angles[index], 0);
  expect(matrix[14]).toBeCloseTo(-DISTANCE, 0);
});

test('points that are no head have no pose', () => {
  expect(
    poseOf(
      photograph(() => [0, 0, 0]),
      ANCHORS,
      SIZE,
    ),
  ).toBeUndefined();
  expect(
    poseOf(
      photograph(([x, y, z]) => [-x, y, z]),
      ANCHORS,
      SIZE,
    ),
  ).toBeUndefined();
});

/** Runs the step with a model that sees an upright head in the middle of any crop, moved across by `shift` pixels. */
async function runWith({ presence = 9, shift = 0, box = { x: 270, y: 190, width: 100, height: 100 } }) {
  const points = photograph((point) => point).map(({ x, y, z }) => [2 * x - 512 + shift, 2 * y - 372, 2 * z]);
  // The outer corners of the eyes.
  [points[33], points[263]] = points;
  const outputs = { points: points.flat(), presence: [presence], expressions: Array(52).fill(0.5) };
  const model = {
    inputs: [{ shape: [1, 256, 256, 3] }],
    postprocessing: { poseAnchors: ANCHORS },
    run: async () => Object.fromEntries(Object.entries(outputs).map(([name, data]) => [name, { data }])),
  };
  const image = { ...SIZE, data: new Uint8ClampedArray(SIZE.width * SIZE.height * 4) };
  const landmarks = [300, 340].map((x) => ({ x, y: 220 }));
  return runStep(mesh, { image, box, landmarks }, { model: 'mesh' }, { model });
}

test("a face gets no mesh if the model sees none, or only a neighbour's", async () => {
  expect((await runWith({})).mesh).toHaveLength(478);
  expect(await runWith({ presence: -1 })).toEqual({});
  expect(await runWith({ shift: 120 })).toEqual({});
  expect(await runWith({ box: { x: 0, y: 0, width: 0, height: Number.NaN } })).toEqual({});
});

function geometry({ vertices = 468, anchors = [0, 1, 2, 3], weight = 1 }) {
  const file = new BinaryWriter().tag(1, WireType.LengthDelimited).fork();
  for (let i = 0; i < vertices * 5; i++) file.tag(3, WireType.Bit32).float(i);
  file.join();
  for (const index of anchors)
    file
      .tag(2, WireType.LengthDelimited)
      .fork()
      .tag(1, WireType.Varint)
      .uint32(index)
      .tag(2, WireType.Bit32)
      .float(weight)
      .join();
  return file.finish();
}

test('a damaged standard face is refused', () => {
  expect(readPoseAnchors(geometry({}))[2]).toEqual({ index: 2, position: [10, 11, 12], weight: 1 });
  const faults = [{ vertices: 467 }, { anchors: [0, 1] }, { anchors: [0, 1, 2, 468] }, { weight: Number.NaN }];
  for (const bytes of [...faults.map(geometry), geometry({}).subarray(0, 999), new Uint8Array()])
    expect(() => readPoseAnchors(bytes)).toThrow('standard face is damaged');
  expect(() => readPoseAnchors(new Uint8Array(2 ** 20 + 1))).toThrow('over the limit');
});

const readBundle = (files) => readModel(modelFiles(zipSync(files, { level: 0 })), { task: 'face-landmarker' });

test("another task's bundle, or a lone model, is refused with the file to name", async () => {
  await expect(readBundle({ 'hand_detector.tflite': new Uint8Array(8) })).rejects.toThrow('face_landmarker.task');
  const model = { name: 'mesh', inputs: [{ shape: [1, 256, 256, 3] }] };
  await expect(runStep(mesh, {}, { model: 'mesh' }, { model })).rejects.toThrow('face_landmarker.task');
});

test('a bundle whose networks have other shapes is refused', async (context) => {
  needs(context, 'data');
  const files = unzipSync(readFileSync(FACE_TASK));
  const swapped = { ...files, 'face_landmarks_detector.tflite': files['face_detector.tflite'] };
  await expect(readBundle(swapped)).rejects.toThrow('does not take one tensor of [1,256,256,3]');
});
