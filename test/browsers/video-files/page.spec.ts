import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { numberOf, UNEVEN_TIMES, writeClips } from '../../support/clips';
import { test } from '../../support/in-page';
import { FIXTURES, lacking } from '../../support/paths';

test('every frame of a file comes upright with its time, and a damaged file says where it stopped', async ({
  inPage,
  page,
  consoleLines,
}) => {
  test.skip(Boolean(lacking('ffmpeg')), lacking('ffmpeg'));
  mkdirSync(join(FIXTURES, 'clips'), { recursive: true });
  writeClips(join(FIXTURES, 'clips'));
  await page.evaluate(() => import('inferloom/video').then(() => {}));
  const fetched = await page.evaluate(() => performance.getEntriesByType('resource').map(({ name }) => name));
  expect(fetched.filter((name) => name.includes('/assets/'))).toEqual([]);

  const [uneven, wide, turned, cutMp4, cutWebm, playlist, gone] = await inPage(async ({ create }) => {
    const { runVideo } = await import('inferloom/video');
    const { DECODE } = await import('/test/conformance/helpers.js');
    const pipeline = await create(DECODE);
    const blobOf = async (name) => (await fetch(`/fixtures/clips/${name}`)).blob();
    const sources = [
      await blobOf('uneven.mp4'),
      '/fixtures/clips/wide.webm',
      '/test/support/media/quarters-turned.mp4',
      await blobOf('cut.mp4'),
      await blobOf('cut.webm'),
      new Blob(['#EXTM3U\n#EXT-X-TARGETDURATION:5\n#EXTINF:5,\n/fixtures/clips/uneven.mp4\n#EXT-X-ENDLIST\n']),
      '/fixtures/clips/gone.mp4',
    ];
    const all = [];
    for (const source of sources) {
      const read = { frames: [] };
      try {
        for await (const { frame, time, image, outputs } of runVideo(pipeline, source)) {
          const { width, height, data } = outputs.image;
          read.frames.push({ frame, time, size: [width, height, image.width], pixel: [...data.subarray(0, 3)] });
        }
      } catch ({ code, message }) {
        read.error = `${code}: ${message}`;
      }
      all.push(read);
    }
    return all;
  });
  const summaryOf = ({ frames, error }) =>
    error ?? frames.map((each) => [each.frame, each.time, numberOf(each.pixel[1]), ...each.size]);
  expect(summaryOf(uneven)).toEqual(
    UNEVEN_TIMES.map((time, frame) => [frame, expect.closeTo(time, 3), frame, 64, 48, 64]),
  );
  expect(summaryOf(wide)).toEqual(
    UNEVEN_TIMES.map((_, frame) => [frame, expect.closeTo(frame / 10, 1.7), frame, 128, 48, 128]),
  );
  const blue = [50, 80, 220].map((level) => expect.closeTo(level, -1.3));
  expect([turned.error, turned.frames[14]]).toMatchObject([undefined, { size: [96, 160, 96], pixel: blue }]);
  for (const { frames, error } of [cutMp4, cutWebm])
    expect(error).toMatch(new RegExp(`^invalid-image: .*stopped after frame ${frames.length - 1}, at`));
  expect(playlist.error).toMatch(/^invalid-image: The file cannot be read as a video/);
  expect(gone.error).toMatch(/^download-failed: .*404/);
  expect(consoleLines).toEqual([]);
});

test('a canvas is drawn on and hidden, through its transform too, and a step draws the same', async ({ inPage }) => {
  const seen = await inPage(async ({ create }) => {
    const { drawResults, hideBackground, hideBoxes } = await import('inferloom/draw');
    function canvasOf(colour) {
      const context = Object.assign(document.createElement('canvas'), { width: 100, height: 60 }).getContext('2d');
      Object.assign(context, { fillStyle: colour }).fillRect(0, 0, 100, 60);
      return context;
    }
    const at = (context, ...xs) => xs.map((x) => context.getImageData(x, 40, 1, 1).data.slice(0, 3).join());
    const faces = [{ box: { x: 10, y: 30, width: 20, height: 20 }, match: { name: 'Ada' } }];
    const data = Uint8Array.from({ length: 6000 }, (_, i) => (i % 100 < 5 ? 255 : 0));
    const mask = { type: 'uint8', shape: [60, 100], data };
    const [drawn, mirrored, hidden, replaced] = Array.from({ length: 4 }, () => canvasOf('#000'));

    const steps = { drawn: { use: 'draw.results', in: { image: 'image', results: 'results' } } };
    const pipeline = await create({
      inputs: { image: 'image', results: 'json' },
      steps,
      outputs: { image: 'drawn.image' },
    });
    const { image } = await pipeline.run({ image: drawn.canvas, results: faces });
    drawResults(drawn, faces);
    drawResults(mirrored, { faces, mask }, { mirrored: true, colour: '#f00' });
    hidden.setTransform(-1, 0, 0, 1, 100, 0);
    hideBoxes(hidden, faces, { fill: '#fff' });
    hideBackground(replaced, mask, { fill: canvasOf('#00f').canvas });
    return {
      drawn: at(drawn, 10, 20, 29),
      hasText: drawn.getImageData(10, 12, 30, 16).data.some((level, i) => i % 4 === 1 && level > 200),
      step: [10, 20].map((x) => image.data.slice((4000 + x) * 4, (4000 + x) * 4 + 3).join()),
      mirrored: at(mirrored, 2, 10, 70, 98),
      hidden: at(hidden, 20, 64, 66, 94),
      replaced: at(replaced, 4, 5),
    };
  });
  const [black, white, green] = ['0,0,0', '255,255,255', '25,230,140'];
  expect(seen).toEqual({
    drawn: [green, black, green],
    hasText: true,
    step: [green, black],
    mirrored: [black, black, '255,0,0', '127,0,0'],
    hidden: [black, black, white, white],
    replaced: [black, '0,0,255'],
  });
});
