// Shows the camera with all but the people in front of it hidden.
import { createPipeline } from 'inferloom';
import { hideBackground } from 'inferloom/draw';
import { segment } from 'inferloom/vision';
import { byId } from './dom';
import { runOnCamera, say } from './live-page';
import { readSettings } from './settings';

const canvas = byId<HTMLCanvasElement>('canvas');
const context = canvas.getContext('2d', { willReadFrequently: true }) as CanvasRenderingContext2D;
const fill = byId<HTMLSelectElement>('fill');

// The video is never put on the page, so the room does not show while the model loads.
runOnCamera(async (video, signal) => {
  say('Loading the model…');
  const { mirror, segmenter } = await readSettings();
  const pipeline = await createPipeline(segment({ segmenter }), { mirror, signal });
  signal.addEventListener('abort', () => pipeline.dispose());

  for await (const { mask } of pipeline.stream(video, { signal })) {
    [canvas.width, canvas.height] = [video.videoWidth, video.videoHeight];
    context.drawImage(video, 0, 0);
    hideBackground(context, mask, { fill: fill.value });
    say('The background is hidden.');
  }
});
