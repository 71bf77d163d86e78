// Draws a box, with a lasting id, around each object in front of the camera.
import { createPipeline } from 'inferloom';
import { drawResults } from 'inferloom/draw';
import { detect } from 'inferloom/vision';
import { openCamera } from './camera';
import { byId, setText } from './dom';
import { readSettings } from './settings';

const canvas = byId<HTMLCanvasElement>('canvas');
const context = canvas.getContext('2d') as CanvasRenderingContext2D;
const say = (text: string): void => setText(byId('status'), text);

async function start(signal: AbortSignal): Promise<void> {
  const { element: video } = await openCamera(signal, () => say('The camera has stopped.'));
  byId('view').prepend(video);

  const { mirror, objects: detector } = await readSettings();
  // DETR is made for 800 pixels. At 320 it misses small things, and is several times as fast.
  const model = detector ? { detector } : { edges: { shortest: 320 }, minScore: 0.8 };
  const pipeline = await createPipeline(detect({ ...model, track: true }), {
    mirror,
    onProgress: ({ loaded }) => say(`Loading the model: ${Math.round(loaded / 1e6)} MB`),
  });

  for await (const { objects } of pipeline.stream(video)) {
    [canvas.width, canvas.height] = [video.videoWidth, video.videoHeight]; // also clears it
    drawResults(context, objects);
    const names = objects.toSorted((a, b) => a.id - b.id).map(({ label, id }) => `${label} #${id}`);
    say(`In view: ${names.join(', ') || 'nothing that the model knows'}`);
  }
}

const camera = new AbortController();
start(camera.signal).catch((error) => {
  camera.abort();
  // The camera's advice is for the first page, which has a button to try again.
  say(error.title ? `${error.title}. Reload the page to try again.` : error.message);
});
