import { expect as baseExpect } from '@playwright/test';
import sharp from 'sharp';
import { HEIGHT, picture, SCENES, WIDTH } from './scenes';

export const expect = baseExpect.configure({ timeout: 60_000 });

export const photo = async (name) => ({ name: `${name}.png`, type: 'image/png', bytes: await picture(SCENES[name]) });
export const people = (page) => page.getByRole('list', { name: 'People' }).getByRole('listitem');
export const button = (page, name) => page.getByRole('button', { name, exact: true });
export const refusal = (page) => page.getByRole('dialog').getByRole('alert');

export async function moreFrames(page, count) {
  const frames = async () => Number(await page.locator('#frames').textContent());
  const before = await frames();
  await expect.poll(frames, { intervals: [100] }).toBeGreaterThan(before + count);
}

/** Checks a box against the scene, and against the pixels that the page shows under it. */
export async function expectOnFace(page, face, head, isMirrored) {
  // In one task, since the page may move between two.
  const [frame, box] = await face.evaluate((element) => {
    const frame = document.getElementById('frame');
    frame.scrollIntoView({ block: 'nearest' });
    return [frame, element].map((each) => each.getBoundingClientRect().toJSON());
  });
  const scale = WIDTH / frame.width;
  const [x, y] = [(box.x + box.width / 2 - frame.x) * scale, (box.y + box.height / 2 - frame.y) * scale];
  expect(frame.height * scale).toBeCloseTo(HEIGHT, -1);
  expect(Math.hypot(x - (isMirrored ? WIDTH - head.x : head.x), y - head.y)).toBeLessThan(head.side / 8);
  expect(box.width * scale).toBeGreaterThan(head.side / 4);
  expect(box.width * scale).toBeLessThan(head.side);

  const inside = { x: box.x + box.width / 4, y: box.y + box.height / 4, width: box.width / 2, height: box.height / 2 };
  const [red, , blue] = (await sharp(await page.screenshot({ clip: inside })).stats()).channels;
  expect(red.mean, 'skin is redder than it is blue, and the wall is not').toBeGreaterThan(blue.mean);
}
