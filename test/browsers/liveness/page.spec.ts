// The demo's liveness check, taken by a still and by a real head.
import { test } from '@playwright/test';
import { button, expect, people, photo } from '../../../demo/test/checks';
import { drop, faceNamed, giveName, serveDemo } from '../../../demo/test/drive';
import { drawChallenges, readOptions } from '../../../packages/faces/src/liveness/options';
import { CLIP_FRAME_MS, steerClip } from '../../accuracy/liveness/clip';
import { FACE_TASK, lacking, SFACE, YUNET } from '../../support/paths';
import { addCamera } from './camera';

test.skip(Boolean(lacking('slow', 'data')), lacking('slow', 'data'));

/** Asks for right, left, right, a blink, and left. */
const RANDOM = 0.6875;
const PROMPTS = {
  '← Turn your head to your left': 'turn-left',
  'Turn your head to your right →': 'turn-right',
  'Close your eyes for a moment': 'blink',
  'Look straight at the camera': 'face-camera',
};

let demo: Awaited<ReturnType<typeof serveDemo>>;

test.beforeAll(async () => {
  demo = await serveDemo(`--model=detector=${YUNET}`, `--model=embedder=${SFACE}`, `--model=mesh=${FACE_TASK}`);
});
test.afterAll(() => demo?.stop());

/** Calls `act` with what the page asks for until it gives a verdict, and gives the moves that it asked for. */
async function follow(page, act) {
  const asked = [];
  for (;;) {
    const [title, text] = await page.locator('#challenge-title, #challenge-text').allTextContents();
    const [prompt, done] = [PROMPTS[title], Number.parseInt(text, 10) || 0];
    if (!prompt) return asked;
    if (prompt !== 'face-camera') asked[done] = prompt;
    await act({ prompt, done });
  }
}

test('the liveness check loads on demand, refuses a still, and passes and names a real head', async ({ page }) => {
  const [faults, meshes] = [[], []];
  page.on('pageerror', (error) => faults.push(error.message));
  page.context().on('request', (request) => {
    const url = request.url().replace('blob:', '');
    if (request.method() !== 'GET' || !url.startsWith(demo.address)) faults.push(url);
    if (url.endsWith('.task')) meshes.push(url);
  });
  const order = drawChallenges(readOptions({ random: () => RANDOM }));
  const frameFor = await steerClip(order);
  const still = frameFor({ prompt: 'face-camera', done: 0 });
  const show = await addCamera(page, still, RANDOM);
  const [panel, toggle] = [page.locator('#challenge'), page.getByRole('checkbox', { name: 'Liveness check' })];
  await page.goto(demo.address);

  await test.step('a face is named without the mesh', async () => {
    await expect(page.getByLabel('Your camera')).toBeVisible();
    while (!(await faceNamed(page, 'Unknown').isVisible())) await show(still, CLIP_FRAME_MS);
    await giveName(page, faceNamed(page, 'Unknown'), 'Alan');
    await expect(people(page)).toHaveCount(1);
    expect(meshes).toEqual([]);
  });

  await test.step('a still runs out of time', async () => {
    await toggle.check();
    await expect(panel).toContainText('Look straight at the camera');
    expect(await follow(page, () => show(still, 1000))).toEqual(order.slice(0, 1));
    await expect(panel).toContainText(/Not passed\s*The move was not seen in time/);
    expect(meshes).not.toEqual([]);
  });

  await test.step('a head that follows the prompts passes', async () => {
    await button(page, 'Check again').click();
    expect(await follow(page, (state) => show(frameFor(state), CLIP_FRAME_MS))).toEqual(order);
    await expect(panel).toContainText(/Passed\s*Alan made every move\./);
    await expect(panel.getByRole('progressbar')).toHaveJSProperty('value', 1);
  });

  await drop(page, await photo('alone'));
  await expect(panel).toContainText('A still picture cannot pass.');
  await toggle.uncheck();
  await expect(panel).toBeHidden();
  expect(faults).toEqual([]);
});
