// Shows the camera with all but the people in front of it hidden.
import { createPipeline } from 'inferloom';
import { hideBackground } from 'inferloom/draw';
import { segment } from 'inferloom/vision';
import { byId, make, setText } from './dom';
import { readSettings } from './settings';

const canvas = byId<HTMLCanvasElement>('canvas');
const context = canvas.getContext('2d', { willReadFrequently: true }) as CanvasRenderingContext2D;
const fill = byId<HTMLSelectElement>('fill');
const say = (text: string): void => setText(byId('status'), text);

async function start(): Promise<void> {
  // The video is never put on the page, so the room does not show while the model loads.
  const srcObject = await navigator.mediaDevices.getUserMedia({ video: { width: 640, height: 480 } });
  const video = make('video', { srcObject, muted: true, playsInline: true, ariaLabel: 'Your camera' });
  await video.play();
  say('Loading the model…');
  const { mirror, segmenter } = await readSettings();
  const pipeline = await createPipeline(segment({ segmenter }), { mirror });

  for await (const { mask } of pipeline.stream(video)) {
    [canvas.width, canvas.height] = [video.videoWidth, video.videoHeight];
    context.drawImage(video, 0, 0);
    hideBackground(context, mask, { fill: fill.value });
    say('The background is hidden.');
  }
  say('The camera has stopped.');
}

if (isSecureContext) start().catch((error) => say(`It has stopped: ${error.message}`));
else say('The camera needs HTTPS, or localhost.');
