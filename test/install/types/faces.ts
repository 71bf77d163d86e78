// The type of a face follows from the options. Compiled against the built package by types.test.ts, and never run.
import { createPipeline, type Image, type TypedConfig } from 'inferloom';
import {
  type Face,
  type FaceFlow,
  type FaceMesh,
  type FacesOptions,
  type FollowedFace,
  type FoundFace,
  faces,
  type TrackedFace,
} from 'inferloom/faces';
import { type Gallery, type NamedFace, nameFaces } from 'inferloom/gallery';
import { defineStep } from 'inferloom/worker';
import { is } from './same.js';

declare function faceOf<F>(config: TypedConfig<{ image: 'image' }, { faces: F[] }>): F;
declare const [isOn, options, gallery, frames]: [boolean, FacesOptions, Gallery, Blob[]];

is<Face>()(faceOf(faces()));
is<Face>()(faceOf(faces({ track: false, mesh: false, embedder: './own.onnx' })));
is<TrackedFace>()(faceOf(faces({ track: true })));
is<TrackedFace>()(faceOf(faces({ track: { threshold: 0.5 } })));
is<Face | TrackedFace>()(faceOf(faces({ track: isOn })));
is<FoundFace>()(faceOf(faces({ embedder: false })));
is<FollowedFace>()(faceOf(faces({ embedder: false, track: true })));
is<Face & FaceMesh>()(faceOf(faces({ mesh: true })));
is<FoundFace & FaceMesh>()(faceOf(faces({ mesh: { source: './own.task' }, embedder: false })));
faceOf(faces(options)) satisfies Face | TrackedFace;
is<number | undefined>()(faceOf(faces({ mesh: true })).expressions?.jawOpen);
// @ts-expect-error no such expression
faceOf(faces({ mesh: true })).expressions?.smile;
// @ts-expect-error the mesh may be off
faceOf(faces({ mesh: isOn })).pose;
// @ts-expect-error no such option
faces({ meshes: true });
// @ts-expect-error no such setting
faces({ track: { treshold: 0.5 } });

// Models
await createPipeline(faces({ mesh: true, models: { age: 'a.onnx' } }), {
  models: { mesh: 'm', embedder: 'e', age: 'a' },
});
// @ts-expect-error it has no embedder
await createPipeline(faces({ embedder: false }), { models: { embedder: 'e' } });
// @ts-expect-error it has no mesh
await createPipeline(faces(), { models: { mesh: 'm' } });

// Names
const tracking = await createPipeline(faces({ track: true }));
for await (const frame of nameFaces(tracking.stream(frames), gallery)) is<NamedFace[]>()(frame.faces);
const meshing = await createPipeline(faces({ track: true, mesh: true }));
for await (const frame of nameFaces(meshing.stream(frames), gallery)) is<FaceMesh['pose']>()(frame.faces[0].pose);
// @ts-expect-error naming takes embeddings
nameFaces((await createPipeline(faces({ track: true, embedder: false }))).stream(frames), gallery);

// Steps for each face
const half = defineStep({
  name: 'number.half',
  inputs: { value: 'number' },
  outputs: { value: 'number' },
  run: ({ value }) => ({ value: value / 2 }),
});
const cropped = faces({
  each: (flow, { box }, image) => ({ crop: flow.step('crop', 'image.crop', { in: { image, box } }).image }),
});
is<Image>()(faceOf(cropped).crop);
is<Float32Array>()(faceOf(cropped).embedding);
const halved = faces({
  mesh: true,
  each: (flow: FaceFlow<typeof half>, { score, pose }) => ({
    halfScore: flow.step('a', 'number.half', { in: { value: score } }).value,
    halfYaw: flow.step('b', 'number.half', { in: { value: pose.yaw } }).value,
  }),
});
is<number>()(faceOf(halved).halfScore);
is<number | null>()(faceOf(halved).halfYaw);
// @ts-expect-error a box is no number
faces({ each: (flow: FaceFlow<typeof half>, { box }) => flow.step('a', 'number.half', { in: { value: box } }) });
// @ts-expect-error there is no pose without the mesh
faces({ each: (_, { pose }) => ({ yaw: pose.yaw }) });
