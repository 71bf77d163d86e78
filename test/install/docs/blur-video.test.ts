import { join } from 'node:path';
import { createPipeline } from 'inferloom';
import { runVideo } from 'inferloom/video';
import { expect, test } from 'vitest';
import { ffmpeg, ffprobe } from '../../support/clips';
import { DATA, IN_BULK, needs, YUNET } from '../../support/paths';
import { scratchFolder } from '../../support/scratch';
import { openRecipe, startHub } from './recipe';

test('blur the faces in a video', async (context) => {
  needs(context, 'data', 'ffmpeg');
  const [folder, hub] = [scratchFolder(context), await startHub()];
  context.onTestFinished(hub.close);
  const [clip, blurred] = [join(folder, 'clip.mp4'), join(folder, 'blurred.mp4')];
  const people = join(DATA, 'video/head-pose-face-detection-female-and-male.gif');
  ffmpeg('-i', people, '-f', 'lavfi', '-i', 'sine', '-t', '1', '-r', '12', '-pix_fmt', 'yuv420p', clip);
  const [{ run, printed }] = openRecipe('blur-video', folder, { hub }).sessions;
  expect(await run()).toBe(printed);
  const tracksOf = (path) => ffprobe(path, 'stream=codec_name,nb_frames,duration').streams;
  expect(tracksOf(blurred)).toEqual(tracksOf(clip));

  const steps = { found: { use: 'faces.detect', with: { model: 'detector' }, in: { image: 'image' } } };
  const config = { inputs: { image: 'image' }, models: { detector: YUNET }, steps, outputs: { faces: 'found.faces' } };
  const detector = await createPipeline(config, IN_BULK);
  context.onTestFinished(() => detector.dispose());
  const counts = [];
  for await (const { outputs } of runVideo(detector, blurred)) counts.push(outputs.faces.length);
  expect(counts).toEqual(Array(12).fill(0));
});
