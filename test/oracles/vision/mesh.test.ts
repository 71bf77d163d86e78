// The face mesh against what record-meshes.py got from MediaPipe. That frames each face with another detector, and the
// model's answers move with the frame. The bounds are about how far MediaPipe's own differ between a photo and a video.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createPipeline, type Pipeline } from 'inferloom';
import { faces } from 'inferloom/faces';
import sharp from 'sharp';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { poseOf } from '../../../packages/faces/src/mesh/pose';
import { readModel } from '../../../packages/formats/src/read-model';
import { DATA, FACE_TASK, needs, YUNET } from '../../support/paths';
import { largestDifference, modelFiles } from './tools';

const lines = readFileSync(join(import.meta.dirname, 'recorded/meshes.jsonl'), 'utf8')
  .trim()
  .split('\n');
const recorded = Object.fromEntries(lines.map((line) => JSON.parse(line)));

const OPTIONS = { detector: YUNET, embedder: false, mesh: FACE_TASK } as const;
let pipeline: Pipeline;
beforeEach(async (context) => {
  needs(context, 'data');
  pipeline ??= await createPipeline(faces(OPTIONS), { backend: 'wasm', threads: 1 });
});
afterAll(() => pipeline?.dispose());

async function imageOf({ file, frame, height }) {
  const picture = sharp(join(DATA, file), { page: frame });
  const bottom = height - (await picture.metadata()).height;
  return picture.extend({ bottom, background: 'black' }).png({ compressionLevel: 0 }).toBuffer();
}

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** The angle of the rotation from one matrix to the other, in degrees. */
function angleBetween(a, b) {
  const trace = [0, 1, 2, 4, 5, 6, 8, 9, 10].reduce((sum, at) => sum + a[at] * b[at], 0);
  const scale = Math.hypot(...a.slice(0, 3)) * Math.hypot(...b.slice(0, 3));
  return (Math.acos(Math.min(1, (trace / scale - 1) / 2)) * 180) / Math.PI;
}

/** For each of MediaPipe's faces, how far the nearest of ours is. Distances are shares of the face's height. */
function differences(found, expected) {
  return expected.faces.map(({ mesh, matrix, expressions }) => {
    const errorsOf = (face, measure) =>
      mean(Object.entries(mesh).map(([index, point]) => measure(face.mesh[index], point))) / face.box.height;
    const acrossOf = (face) => errorsOf(face, ({ x, y }, [u, v]) => Math.hypot(x - u, y - v));
    const [face] = found.filter((each) => each.mesh).sort((a, b) => acrossOf(a) - acrossOf(b));
    return {
      across: acrossOf(face),
      depth: errorsOf(face, ({ z }, [, , w]) => Math.abs(z - w)),
      angle: angleBetween(face.pose.matrix, matrix),
      expressions: mean(recorded.names.map((name, at) => Math.abs(face.expressions[name] - expressions[at]))),
    };
  });
}

function expectWithin(all, bounds) {
  for (const [measure, bound] of Object.entries(bounds))
    expect(Math.max(...all.map((each) => each[measure])), measure).toBeLessThan(bound);
}

test.for(['photos', 'squares'])("the mesh, pose and expressions are MediaPipe's: %s", async (set) => {
  const all = [];
  for (const expected of recorded[set]) {
    const { faces: found } = await pipeline.run({ image: await imageOf(expected) });
    expect(Object.keys(found[0].expressions)).toEqual(recorded.names);
    all.push(...differences(found, expected));
  }
  expect(all.length).toBeGreaterThanOrEqual(6);
  expectWithin(all, { across: 0.016, depth: 0.016, angle: 4, expressions: 0.05 });
});

test('a stream keeps the ids of two turning heads, and has a new mesh on every frame', async (context) => {
  const tracking = await createPipeline(faces({ ...OPTIONS, track: true }), { threads: 1 });
  context.onTestFinished(() => tracking.dispose());
  const [frames, all] = [await Promise.all(recorded.turns.map(imageOf)), []];
  let frame = 0;
  for await (const { faces: found } of tracking.stream(frames, { everyFrame: true })) {
    expect(found.map(({ id }) => id).sort()).toEqual([1, 2]);
    all.push(...differences(found, recorded.turns[frame++]));
  }
  expect(all).toHaveLength(2 * frames.length);
  // These frames are wide, so MediaPipe's depths are up to half too large, and that tips its poses.
  expectWithin(all, { across: 0.016, angle: 7, expressions: 0.05 });
});

test("from MediaPipe's own mesh, the pose is MediaPipe's matrix", async () => {
  const { postprocessing } = await readModel(modelFiles(readFileSync(FACE_TASK)), { task: 'face-landmarker' });
  const [{ mesh, matrix }] = recorded.whole.faces;
  const points = Object.values(mesh).map(([x, y, z]) => ({ x, y, z }));
  const pose = poseOf(points, postprocessing.poseAnchors, recorded.whole);
  expect(largestDifference(pose.matrix, matrix)).toBeLessThan(0.002);
});

test('a sideways photo, and one so large that it is decoded reduced, give the same face', async () => {
  const [expected] = recorded.photos;
  const photo = () => sharp(join(DATA, expected.file));
  const faceIn = async (picture) => (await pipeline.run({ image: await picture.jpeg().toBuffer() })).faces[0];
  const [upright, sideways] = [await faceIn(photo()), await faceIn(photo().rotate(90))];
  expect(Math.abs(sideways.pose.roll - upright.pose.roll - 90)).toBeLessThan(4);
  const strengths = [upright, sideways].map(({ expressions }) => Object.values(expressions));
  expect(largestDifference(...strengths)).toBeLessThan(0.25);

  const large = await faceIn(photo().resize(3 * expected.width));
  const mesh = large.mesh.map(({ x, y, z }) => ({ x: x / 3, y: y / 3, z: z / 3 }));
  expectWithin(differences([{ ...large, box: upright.box, mesh }], expected), { across: 0.016, depth: 0.016 });
});
