// The two sides of `segment` in bench/tasks-vision.ts. Each gives a soft mask of the picture's size, in memory.
import { createPipeline } from '../dist/web/index.js';
import { segment } from '../dist/web/vision.js';
import { FilesetResolver, ImageSegmenter } from './node_modules/@mediapipe/tasks-vision/vision_bundle.mjs';
import { canvasOf } from './tasks-canvas.js';

export async function ours({ segmenter, picture, threads, backend }) {
  const pipeline = await createPipeline(segment({ segmenter }), { threads, backend, cache: false });
  const image = await canvasOf(picture);
  return async () => (await pipeline.run({ image })).mask.data;
}

export async function peer({ segmenter, picture }) {
  const files = await FilesetResolver.forVisionTasks('/bench/node_modules/@mediapipe/tasks-vision/wasm');
  const baseOptions = { modelAssetPath: segmenter, delegate: 'CPU' };
  const task = await ImageSegmenter.createFromOptions(files, { baseOptions, outputConfidenceMasks: true });
  const image = await canvasOf(picture);
  return async () => {
    const result = task.segment(image);
    const mask = result.confidenceMasks[0].getAsFloat32Array();
    result.close();
    return mask;
  };
}
