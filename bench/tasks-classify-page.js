// The two sides of `classify` in bench/tasks-vision.ts. Each gives its five best scores, at the places of their classes.
import { createPipeline } from '../dist/web/index.js';
import { classify } from '../dist/web/vision.js';
import { canvasOf } from './tasks-canvas.js';
import { openTransformers } from './tasks-transformers.js';

async function scorer(classifier) {
  const names = Object.values((await (await fetch(`${classifier}config.json`)).json()).id2label);
  return (labels) => {
    const scores = new Float32Array(names.length);
    for (const { label, score } of labels) scores[names.indexOf(label)] = score;
    return scores;
  };
}

export async function ours({ classifier, picture, threads, backend }) {
  const pipeline = await createPipeline(classify({ classifier }), { threads, backend, cache: false });
  const [image, scoresOf] = [await canvasOf(picture), await scorer(classifier)];
  return async () => scoresOf((await pipeline.run({ image })).labels);
}

export async function peer(settings) {
  const run = await openTransformers('image-classification', settings.repository, settings);
  const [image, scoresOf] = [await canvasOf(settings.picture), await scorer(settings.classifier)];
  return async () => scoresOf(await run(image, { top_k: 5 }));
}
