// Dropping, crowded photos, animations and videos. It names nobody.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from '@playwright/test';
import sharp from 'sharp';
import { lacking } from '../../test/support/paths';
import { button, expect, expectOnFace, photo } from './checks';
import { dragIn, drop, faceNamed } from './drive';
import { picture, SCENES } from './scenes';

/** For each face: whether another's label lies over it, and whether it takes the clicks on all of its box. */
function inspectFaces(faces) {
  const rectOf = (element) => element.getBoundingClientRect();
  return faces.map((face) => {
    const { left, right, top, bottom } = rectOf(face);
    const labels = faces.map((each) => each.firstChild).filter((label) => getComputedStyle(label).opacity !== '0');
    const isOver = (label) => label.left < right && label.right > left && label.top < bottom && label.bottom > top;
    const hits = [0.2, 0.5, 0.8].map((y) => document.elementFromPoint((left + right) / 2, top + y * (bottom - top)));
    return { isCovered: labels.map(rectOf).some(isOver), takesClicks: hits.every((hit) => hit === face) };
  });
}

/** The first fifth of a video of five seconds. */
function cutShort(format: string): Buffer {
  const path = test.info().outputPath(`whole.${format}`);
  const encoding = '-c:v libvpx-vp9 -deadline realtime -g 1 -pix_fmt yuv420p -movflags +faststart';
  execFileSync('ffmpeg', [...`-v error -f lavfi -i testsrc=d=5:s=64x48:r=10 ${encoding}`.split(' '), path]);
  const bytes = readFileSync(path);
  return bytes.subarray(0, bytes.length / 5);
}

async function seekToEachEnd(page) {
  await button(page, 'Pause').click();
  await expect(button(page, 'Play')).toBeVisible();
  for (const [key, [head]] of Object.entries({ End: SCENES.moved, Home: SCENES.alone })) {
    await page.getByRole('slider', { name: 'Position' }).press(key);
    await expect(page.locator('#frames')).toHaveText('1');
    await expect(() => expectOnFace(page, faceNamed(page, 'Unknown'), head, false)).toPass({ timeout: 30_000 });
  }
}

export async function checkFiles(page) {
  const pictures = await Promise.all([SCENES.alone, SCENES.moved].map(picture));

  await test.step('the drop overlay goes when a drag leaves, and when it ends unreported', async () => {
    await expect(page.getByText('The camera is blocked')).toBeVisible();
    await dragIn(page, await photo('alone'));
    await page.dispatchEvent('main', 'dragleave');
    await expect(page.locator('#drop')).toBeHidden();
    await dragIn(page, await photo('alone'));
    await page.mouse.move(5, 5);
    await expect(page.locator('#drop')).toBeHidden();
  });

  await test.step('no label covers a face or takes its clicks', async () => {
    await drop(page, await photo('stacked'));
    await expect(page.getByText('2 faces')).toBeVisible();
    const clear = { isCovered: false, takesClicks: true };
    expect(await page.locator('.face').evaluateAll(inspectFaces)).toEqual([clear, clear]);
    await expect(page.locator('.crowded')).toHaveCount(0);
  });

  await test.step('the boxes follow a GIF, which can be sought', async () => {
    const animation = sharp(pictures, { join: { animated: true } }).gif({ delay: [400, 400], effort: 1 });
    await drop(page, { name: 'moving.gif', type: 'image/gif', bytes: await animation.toBuffer() });
    const face = page.locator('.face').first();
    const side = async () => face.evaluate(({ offsetLeft }) => (offsetLeft < 150 ? 'left' : 'right'));
    await expect(page.getByRole('img', { name: 'moving.gif' })).toBeVisible();
    for (const expected of ['left', 'right']) await expect.poll(side, { intervals: [50] }).toBe(expected);
    await seekToEachEnd(page);
  });

  await test.step('a video can be sought, though it states neither its type nor its length', async (step) => {
    step.skip(Boolean(lacking('ffmpeg')), lacking('ffmpeg'));
    // Live, as a browser's own recording is. The last picture comes twice, so that it lasts.
    const args = '-v error -f image2pipe -r 1 -i - -c:v libvpx -deadline realtime -pix_fmt yuv420p -live 1 -f webm -';
    const bytes = execFileSync('ffmpeg', args.split(' '), { input: Buffer.concat([...pictures, pictures[1]]) });
    await drop(page, { name: 'moving.mkv', type: '', bytes });
    await expect(page.locator('video')).toBeVisible();
    await seekToEachEnd(page);
  });

  await test.step('a damaged video says so on the screen, whether it fails or only ends early', async (step) => {
    step.skip(Boolean(lacking('ffmpeg')), lacking('ffmpeg'));
    for (const format of ['mp4', 'webm']) {
      await page.locator('footer').scrollIntoViewIfNeeded();
      await drop(page, { name: `cut.${format}`, type: `video/${format}`, bytes: cutShort(format) });
      await expect(page.locator('#notice')).toContainText(new RegExp(`cut.${format}.*damaged`, 's'));
    }
    await expect(page.getByText('It stops at 0:0')).toBeInViewport();
  });
}
