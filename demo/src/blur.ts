// Shows the camera with all but the people in front of it hidden.
import { createPipeline } from 'inferloom';
import { hideBackground } from 'inferloom/draw';
import { segment } from 'inferloom/vision';
import { openCamera } from './camera';
import { byId, setText } from './dom';
import { readSettings } from './settings';

const canvas = byId<HTMLCanvasElement>('canvas');
const context = canvas.getContext('2d', { willReadFrequently: true }) as CanvasRenderingContext2D;
const fill = byId<HTMLSelectElement>('fill');
const say = (text: string): void => setText(byId('status'), text);

async function start(signal: AbortSignal): Promise<void> {
  // The video is never put on the page, so the room does not show while the model loads.
  const { element: video } = await openCamera(signal, () => say('The camera has stopped.'));
  say('Loading the model…');
  const { mirror, segmenter } = await readSettings();
  const pipeline = await createPipeline(segment({ segmenter }), { mirror });

  for await (const { mask } of pipeline.stream(video)) {
    [canvas.width, canvas.height] = [video.videoWidth, video.videoHeight];
    context.drawImage(video, 0, 0);
    hideBackground(context, mask, { fill: fill.value });
    say('The background is hidden.');
  }
}

const camera = new AbortController();
start(camera.signal).catch((error) => {
  camera.abort();
  // The camera's advice is for the first page, which has a button to try again.
  say(error.title ? `${error.title}. Reload the page to try again.` : error.message);
});
