// Draws a box, with a lasting id, around each object in front of the camera.
import { createPipeline } from 'inferloom';
import { drawResults } from 'inferloom/draw';
import { detect } from 'inferloom/vision';
import { byId } from './dom';
import { runOnCamera, say } from './live-page';
import { readSettings } from './settings';

const canvas = byId<HTMLCanvasElement>('canvas');
const context = canvas.getContext('2d') as CanvasRenderingContext2D;

runOnCamera(async (video, signal) => {
  byId('view').prepend(video);
  say('Loading the model…');
  const { mirror, objects: detector } = await readSettings();
  // DETR is made for 800 pixels. At 320 it is several times as fast, but misses small things and repeats large ones.
  const model = detector ? { detector } : { edges: { shortest: 320 }, minScore: 0.9, maxOverlap: 0.7 };
  const pipeline = await createPipeline(detect({ ...model, track: true }), {
    mirror,
    signal,
    onProgress: ({ loaded }) => say(`Loading the model: ${Math.round(loaded / 1e6)} MB`),
  });
  signal.addEventListener('abort', () => pipeline.dispose());

  for await (const { objects } of pipeline.stream(video, { signal })) {
    [canvas.width, canvas.height] = [video.videoWidth, video.videoHeight]; // also clears it
    drawResults(context, objects);
    const names = objects.toSorted((a, b) => a.id - b.id).map(({ label, id }) => `${label} #${id}`);
    say(`In view: ${names.join(', ') || 'nothing that the model knows'}`);
  }
});
