// The two sides of bench/tasks-mesh.ts. Both give meshes, poses and expressions.
import { faces } from '../dist/web/faces.js';
import { createPipeline } from '../dist/web/index.js';
import { FaceLandmarker, FilesetResolver } from './node_modules/@mediapipe/tasks-vision/vision_bundle.mjs';
import { canvasOf } from './tasks-canvas.js';

/** From left to right, each mesh's points from the tip of its nose. */
const numbersOf = (meshes, width = 1, height = 1) =>
  meshes
    .toSorted((a, b) => a[1].x - b[1].x)
    .flatMap((mesh) => mesh.flatMap(({ x, y }) => [(x - mesh[1].x) * width, (y - mesh[1].y) * height]));

export async function ours({ detector, mesh, picture, count, maxPixels, threads, backend }) {
  const config = faces({ detector, mesh, embedder: false, limit: count, maxPixels });
  const [pipeline, image] = [await createPipeline(config, { threads, backend, cache: false }), await canvasOf(picture)];
  return async () => numbersOf((await pipeline.run({ image })).faces.map((face) => face.mesh));
}

export async function peer({ mesh, picture, count, mode }) {
  const files = await FilesetResolver.forVisionTasks('/bench/node_modules/@mediapipe/tasks-vision/wasm');
  const landmarker = await FaceLandmarker.createFromOptions(files, {
    baseOptions: { modelAssetPath: mesh, delegate: 'CPU' },
    runningMode: mode,
    numFaces: count,
    outputFaceBlendshapes: true,
    outputFacialTransformationMatrixes: true,
  });
  const image = await canvasOf(picture);
  const detect = () =>
    mode === 'VIDEO' ? landmarker.detectForVideo(image, performance.now()) : landmarker.detect(image);
  return async () => numbersOf(detect().faceLandmarks, image.width, image.height);
}
