import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test as base } from '@playwright/test';
import { button, expect, expectOnFace, moreFrames, people, photo, refusal } from '../../demo/test/checks';
import { drop, faceNamed, giveName, recordVideo, serveDemo, tabTo } from '../../demo/test/drive';
import { checkFiles } from '../../demo/test/file-steps';
import { checkPeople } from '../../demo/test/people-steps';
import { startProxy } from '../../demo/test/proxy';
import { picture, SCENES, writeClip } from '../../demo/test/scenes';
import { findChromium } from '../../scripts/chromium.js';
import { FACE_MODELS } from '../support/fixtures';
import { FIXTURES, lacking } from '../support/paths';

/** Chromium reads it each time that the camera starts. */
const CLIP = join(FIXTURES, 'camera.y4m');
const MIRROR = join(FIXTURES, 'empty-mirror');
const HTML_NAME = '<img src=x onerror="document.title=1"><b>Ada</b>';

const test = base.extend({
  offloads: [false, { option: true }],

  /** Every test also fails on an uncaught error, and on a request that could carry a picture away. */
  async page({ page, context, offloads }, use) {
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    context.on('request', (request) => {
      const { address } = offloads ? proxy : demo;
      const isOwnFile = request.method() === 'GET' && request.url().replace('blob:', '').startsWith(address);
      const isOffload = offloads && request.url().startsWith(`${address}inferloom/offload`);
      if (!isOwnFile && !isOffload) faults.push(`${request.method()} ${request.url()}`);
    });
    await use(page);
    expect(faults).toEqual([]);
  },
});

const launchOptions = (...args) => ({ executablePath: findChromium(), args });
test.use({
  launchOptions: launchOptions('--use-fake-device-for-media-stream', `--use-file-for-fake-video-capture=${CLIP}`),
});

let demo: Awaited<ReturnType<typeof serveDemo>>;
let proxy: Awaited<ReturnType<typeof startProxy>>;

test.beforeAll(async () => {
  mkdirSync(join(MIRROR, 'folder'), { recursive: true });
  writeFileSync(join(MIRROR, 'folder/a model.onnx'), 'bytes');
  writeFileSync(join(MIRROR, 'inferloom-mirror.json'), JSON.stringify({ version: 1, sources: {} }));
  const models = Object.entries(FACE_MODELS).flatMap(([name, file]) => ['--model', `${name}=${file}`]);
  [demo] = await Promise.all([serveDemo(...models, '--mirror', MIRROR), writeClip(CLIP, SCENES.alone)]);
  proxy = await startProxy(demo.address);
});
test.afterAll(() => {
  proxy?.stop();
  demo?.stop();
});

function isFlipped(element) {
  let matrix = new DOMMatrix();
  for (let node = element; node; node = node.parentElement) {
    const { scale, transform } = getComputedStyle(node);
    matrix = matrix.multiply(new DOMMatrix(transform)).scale(Number.parseFloat(scale) || 1, 1);
  }
  return matrix.a < 0;
}

/** A busy browser sends it only after the next keys. */
function holdCloseEvent() {
  addEventListener('close', (event) => event.isTrusted && event.stopPropagation(), { capture: true });
}

test('P21: with the camera, enrol, mirror, reload, be recognised, and a stranger stays unknown', async ({ page }) => {
  await page.context().grantPermissions(['camera']);
  await page.goto(demo.address);
  const ada = faceNamed(page, 'Ada');

  await test.step('a face is named with a click', async () => {
    await giveName(page, faceNamed(page, 'Unknown'), 'Ada');
    await expect(ada).toBeVisible();
    await expect(people(page)).toContainText(['Ada']);
    await expect(people(page).locator('img')).toHaveJSProperty('naturalWidth', 160);
  });

  await test.step('P24: a similarity is shown as a cosine, not as a probability', async () => {
    await expect(ada).toHaveAttribute('title', /^Ada: cosine similarity [01]\.\d\d$/);
    await expect(ada).not.toContainText('%');
  });

  await test.step('P21: mirrored or not, the box is on the face, and the name is the same and reads normally', async () => {
    await expect(page.getByLabel('Mirror')).toBeChecked();
    for (const isMirrored of [true, false]) {
      await page.getByLabel('Mirror').setChecked(isMirrored);
      await moreFrames(page, 1);
      await expectOnFace(page, ada, SCENES.alone[0], isMirrored);
      expect(await page.locator('video').evaluate(isFlipped)).toBe(isMirrored);
      expect(await ada.getByText('Ada').evaluate(isFlipped)).toBe(false);
    }
  });

  await test.step('the backend, the rate and each step’s time are shown', async () => {
    expect(await page.evaluate(() => crossOriginIsolated)).toBe(true);
    await expect(page.getByText(/Running on WebAssembly, \d+ thread/)).toBeVisible();
    await expect(page.locator('#rate')).toHaveText(/^\d+$/);
    await expect(page.locator('.step', { hasText: 'faces.detect' })).toContainText(/[\d.]+ ms/);
    await expect(page.locator('.step', { hasText: 'faces.embed' })).toContainText(/[\d.]+ ms.*background/);
  });

  await test.step('stopping the camera releases it', async () => {
    const track = await page.locator('video').evaluateHandle((video) => video.srcObject.getTracks()[0]);
    await button(page, 'Stop camera').click();
    await expect(page.getByText('The camera is off')).toBeVisible();
    expect(await track.evaluate(({ readyState }) => readyState)).toBe('ended');
  });

  await test.step('after a reload she is known, and on no frame is the stranger', async () => {
    await writeClip(CLIP, SCENES.together);
    await page.reload();
    const mostKnown = await page.locator('#faces').evaluateHandle((faces) => {
      const seen = { count: 0 };
      new MutationObserver(() => {
        seen.count = Math.max(seen.count, faces.querySelectorAll('.known').length);
      }).observe(faces, { subtree: true, attributes: true });
      return seen;
    });
    await expect(ada).toBeVisible();
    await expect(faceNamed(page, 'Unknown')).toBeVisible();
    await moreFrames(page, 10);
    await expectOnFace(page, ada, SCENES.together[0], true);
    await expectOnFace(page, faceNamed(page, 'Unknown'), SCENES.together[1], true);
    expect(await mostKnown.jsonValue()).toEqual({ count: 1 });
    await expect(page.getByRole('status').filter({ hasText: 'Ada is here.' })).toBeAttached();
    expect(await ada.getAttribute('title')).toMatch(/similarity [01]\.\d\d$/);
    await expect(page.locator('body')).not.toContainText('%');
  });

  await test.step('deleting her takes the name off the live face', async () => {
    await button(page, 'Delete Ada').click();
    await expect(faceNamed(page, 'Unknown')).toHaveCount(2);
  });

  await test.step('the dialog saves the face that was clicked, whoever has taken its place, and keeps the focus', async () => {
    // The message's own Undo may have gone while the frames came.
    await button(page, 'Undo deleting Ada').click();
    await ada.click({ force: true });
    const shown = await page.locator('#naming-face').getAttribute('src');
    await page.getByLabel('Name', { exact: true }).fill('Grace');
    await page.keyboard.press('Enter');
    await expect(refusal(page)).toContainText('This face is remembered as Ada.');
    await drop(page, await photo('replaced'));
    await expect(faceNamed(page, 'Unknown')).toBeVisible();
    await page.keyboard.press('Enter');
    await button(page, 'No, correct the name').click();
    await expect(page.locator('#stage')).toBeFocused();
    await expect(people(page)).toContainText(['Grace']);
    await expect(people(page).locator('img')).toHaveAttribute('src', shown);
    await expect(faceNamed(page, 'Unknown')).toBeVisible();
    await button(page, 'Start camera').click();
    await expect(faceNamed(page, 'Grace')).toBeVisible();
  });

  await test.step('a camera that is unplugged is reported', async () => {
    await page.locator('video').evaluate((video) => video.srcObject.getTracks()[0].dispatchEvent(new Event('ended')));
    await expect(page.getByText('The camera stopped')).toBeVisible();
    await expect(page.locator('#problem')).toBeHidden();
  });
});

test('mistakes are taken back, and awkward files are explained, on a phone', async ({ page }) => {
  test.skip(Boolean(lacking('slow')), lacking('slow'));
  await page.setViewportSize({ width: 360, height: 640 });
  await page.context().grantPermissions([]);
  await page.goto(demo.address);
  await checkFiles(page);
  await checkPeople(page);
});

test('with the camera denied: photos, a video and the gallery, at phone width', async ({ page }) => {
  test.skip(Boolean(lacking('slow')), lacking('slow'));
  await page.setViewportSize({ width: 360, height: 740 });
  // Granting nothing denies everything.
  await page.context().grantPermissions([]);
  await page.goto(demo.address);
  const ada = faceNamed(page, HTML_NAME);

  await test.step('it says how to allow the camera, and what it does not do', async () => {
    await expect(page.getByText('The camera is blocked')).toBeVisible();
    await expect(page.getByText('site settings')).toBeVisible();
    await expect(page.getByRole('banner')).toContainText('Pictures stay on this device');
    await expect(page.getByText('does not tell a live face from a photo')).toBeVisible();
  });

  await test.step('a blurred face is refused, with the reason', async () => {
    await drop(page, ...(await Promise.all(['blurred', 'alone', 'together'].map(photo))));
    await giveName(page, faceNamed(page, 'Unknown'), 'Ada');
    await expect(refusal(page)).toContainText('The face is blurred.');
    await page.evaluate(holdCloseEvent);
    await page.keyboard.press('Escape');
    await expect(people(page)).toHaveCount(0);
  });

  await test.step('a face is named by keyboard alone, and a name that is HTML stays text', async () => {
    await tabTo(page, button(page, 'alone.png'));
    await page.getByRole('dialog', { includeHidden: true }).dispatchEvent('close');
    await page.keyboard.press('Enter');
    await expect(page.getByAltText('alone.png')).toBeVisible();
    await tabTo(page, faceNamed(page, 'Unknown'));
    await page.keyboard.press('Enter');
    await page.keyboard.insertText(HTML_NAME);
    await page.keyboard.press('Enter');
    await expect(ada).toBeFocused();
    await expect(people(page)).toContainText([HTML_NAME]);
    await expect(page.getByText(`Remembered ${HTML_NAME}.`)).toBeVisible();
    await expect(page.locator('img[src="x"]')).toHaveCount(0);
  });

  await test.step('she is known in another photo, and nothing is wider than the screen', async () => {
    await button(page, 'together.png').click();
    await expect(page.getByText('2 faces · 1 known')).toBeVisible();
    await expectOnFace(page, ada, SCENES.together[0], false);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  });

  await test.step('F5, F7: of two faces that match her, the other is unknown, and is enrolled only on insisting', async () => {
    await drop(page, await photo('twice'));
    await expect(page.getByAltText('twice.png')).toBeVisible();
    await expect(page.getByText('2 faces · 1 known')).toBeVisible();
    await expectOnFace(page, ada, SCENES.twice[0], false);
    await giveName(page, faceNamed(page, 'Unknown'), 'Twin');
    await expect(refusal(page)).toContainText(`remembered as ${HTML_NAME}`);
    await expect(people(page)).toHaveCount(1);
    await button(page, 'Yes, someone else').click();
    await expect(page.getByText('2 faces · 2 known')).toBeVisible();
    await button(page, 'Delete Twin').click();
    await button(page, 'together.png').click();
    await expect(page.getByAltText('together.png')).toBeVisible();
    await expect(page.getByText('2 faces · 1 known')).toBeVisible();
  });

  await test.step('export, delete, undo and import', async () => {
    const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Export').click()]);
    const exported = JSON.parse(readFileSync(await download.path(), 'utf8'));
    expect(exported.people).toMatchObject([{ name: HTML_NAME, thumbnail: expect.stringMatching(/^data:image/) }]);

    await tabTo(page, button(page, `Delete ${HTML_NAME}`));
    await page.keyboard.press('Enter');
    await expect(faceNamed(page, 'Unknown')).toHaveCount(2);
    await expect(button(page, 'Undo')).toBeFocused();
    await page.keyboard.press('Enter');
    await expect(ada).toBeVisible();

    await button(page, `Delete ${HTML_NAME}`).click();
    await expect(button(page, 'Export')).toBeDisabled();
    await page.setInputFiles('#import-file', await download.path());
    await expect(ada).toBeVisible();
  });

  await test.step('a file that is no picture is named', async () => {
    await drop(page, { name: '<b>notes.mp4', type: 'video/mp4', bytes: Buffer.from('No video.') });
    await expect(page.getByText('This browser cannot open <b>notes.mp4')).toBeVisible();
  });

  await test.step('she is known in a dropped video', async () => {
    const bytes = await recordVideo(page, await picture(SCENES.together));
    await drop(page, { name: 'clip.webm', type: 'video/webm', bytes });
    await expect(page.getByText('2 faces · 1 known')).toBeVisible();
    await button(page, 'Pause').click();
    await expect(page.locator('video')).toHaveJSProperty('paused', true);
    await expect(page.locator('#frames')).toHaveText('1');
    await expectOnFace(page, ada, SCENES.together[0], false);
  });

  await test.step('a name given in a paused video shows at once, and holds when it plays', async () => {
    await giveName(page, faceNamed(page, 'Unknown'), 'Grace');
    await expect(faceNamed(page, 'Grace')).toBeVisible();
    await button(page, 'Play').click();
    await moreFrames(page, 1);
    await expect(page.getByText('2 faces · 2 known')).toBeVisible();
  });

  await test.step('the backend is switched by keyboard, and one that is missing is explained', async () => {
    await page.getByRole('group', { name: 'Backend' }).getByRole('radio', { name: 'Auto' }).focus();
    await page.keyboard.press('ArrowRight');
    await expect(page.locator('#problem, #backend').filter({ hasText: /WebGPU/i })).toBeInViewport();
    await page.keyboard.press('ArrowRight');
    await expect(page.getByText('Running on WebAssembly')).toBeVisible();
    await expect(ada).toBeVisible();
    await expect(page.locator('#problem')).toBeHidden();
  });
});

test.describe('with the switch', () => {
  test.use({ offloads: true });
  test.skip(Boolean(lacking('slow')), lacking('slow'));

  test('boxes come before the embedder, which then moves to the server, and back in an outage', async ({ page }) => {
    const place = (name) => page.getByRole('group', { name: 'Where the embedder runs' }).getByRole('radio', { name });
    const sentInAll = async () => 1000 * Number(await page.locator('#sent-in-all').textContent());
    const isKnownIn = async (scene, summary) => {
      await drop(page, await photo(scene));
      await expect(page.getByAltText(`${scene}.png`)).toBeVisible();
      await expect(page.getByText(summary)).toBeVisible();
    };
    await writeClip(CLIP, SCENES.alone);
    await page.context().grantPermissions(['camera']);
    proxy.holds = /face_recognition_model\.bin/;
    await page.goto(proxy.address);

    await test.step('while its download is held back, the face has a box', async () => {
      await expectOnFace(page, faceNamed(page, 'Checking…'), SCENES.alone[0], true);
      await expect(page.getByRole('progressbar', { name: 'embedder' })).toBeVisible();
      await expect(page.getByText('Embedding on this device. Nothing is sent.')).toBeVisible();
    });

    await test.step('on the server it needs no download, and the page says what is sent', async () => {
      await place('Server').check();
      await giveName(page, faceNamed(page, 'Unknown'), 'Ada');
      await expect(page.getByText('Embedding on the server. It was asked for.')).toBeVisible();
      await expect(page.getByRole('banner')).toContainText('Face crops may go to the server');
      await expect(page.locator('.step.remote')).toContainText('faces.embed');
      await expect(page.locator('#loading')).toBeHidden();
      // Three views, of 150 × 150 × 3 bytes.
      await expect.poll(sentInAll).toBeGreaterThan(202_000);
    });

    await test.step('a photo shows the bytes of its two crops, and the total is all that the server got', async () => {
      await isKnownIn('together', '2 faces · 1 known');
      await expect(page.locator('#sent')).toHaveText(/^13[56]$/);
      expect(await sentInAll()).toBeGreaterThan(Math.max(337_000, proxy.receivedBytes - 500));
      // A crop whose request was aborted with the camera's stream may not have arrived.
      expect(await sentInAll()).toBeLessThan(proxy.receivedBytes + 70_000);
    });

    await test.step('with the server gone, she is still known, and the page says why', async () => {
      Object.assign(proxy, { holds: undefined, refuses: /^\/inferloom\// });
      await isKnownIn('alone', '1 face · 1 known');
      await expect(page.getByText(/Embedding on this device. The server at \S+ could not be reached/)).toBeVisible();
      await expect(page.locator('#sent')).toHaveText('0');
    });

    await test.step('This device sends nothing and goes on, even if no new worker can start', async () => {
      await page.context().route('**/assets/**', (route) => route.abort());
      await place('This device').check();
      await expect(page.locator('#loading')).toBeHidden();
      proxy.refuses = undefined;
      const before = proxy.receivedBytes;
      await isKnownIn('together', '2 faces · 1 known');
      await isKnownIn('alone', '1 face · 1 known');
      expect(proxy.receivedBytes).toBe(before);
      await expect(page.getByText('Embedding on this device. Nothing is sent.')).toBeVisible();
      await expect(page.locator('#problem')).toBeHidden();
      await page.context().unroute('**/assets/**');
    });

    await test.step('with the whole site down, the switches still load a pipeline', async () => {
      proxy.refuses = /./;
      await page.getByRole('radio', { name: 'WASM' }).check();
      await expect(page.locator('#loading')).toBeHidden();
      await expect(page.locator('#problem')).toBeHidden();
      await isKnownIn('together', '2 faces · 1 known');
      proxy.refuses = undefined;
    });

    await test.step('auto gives its reason', async () => {
      await place('Auto').check();
      await expect(page.locator('#place-reason')).toHaveText(/being timed|too much for a device/);
      await expect(faceNamed(page, 'Ada')).toBeVisible();
      await expect(page.locator('#problem')).toBeHidden();
    });
  });
});

test('with no camera and no models, it says what to do about each', async ({ playwright }) => {
  const browser = await playwright.chromium.launch(launchOptions('--use-fake-device-for-media-stream=device-count=0'));
  try {
    const page = await browser.newPage({ permissions: ['camera'] });
    const { models } = await (await page.request.get(`${demo.address}settings.json`)).json();
    await page.route('**/settings.json', (route) => route.fulfill({ json: { models } }));
    await page.context().route(`**/${FACE_MODELS.detector}`, (route) => route.fulfill({ status: 404 }));
    await page.goto(demo.address);
    await expect(page.getByText('No camera was found')).toBeVisible();
    await expect(page.getByRole('radio', { name: 'Server' })).toBeDisabled();
    await expect(page.getByText('This site has no server.')).toBeVisible();
    const alert = page.getByRole('alert');
    await expect(alert).toContainText(/The models did not load.*Check your connection/s);
    expect(await alert.innerText()).not.toContain(FACE_MODELS.detector);
    await alert.getByText('Technical details').click();
    expect(await alert.innerText()).toContain(FACE_MODELS.detector);
    await page.context().unroute(`**/${FACE_MODELS.detector}`);

    // The weights are held back, so that the progress stays to be seen.
    await page.context().route('**/face_recognition_model.bin', () => {});
    await button(page, 'Try again').click();
    await expect(page.getByRole('progressbar', { name: 'embedder' })).toBeVisible();
    await expect(page.locator('#problem')).toBeHidden();

    for (const other of ['objects.html', 'blur.html']) {
      await page.goto(demo.address + other);
      await expect(page.getByRole('alert')).toContainText(/No camera was found.*Plug one in/s);
      await expect(button(page, 'Start camera')).toBeVisible();
    }
  } finally {
    await browser.close();
  }
});

test('the command refuses bad flags, and serves nothing above a model’s folder', async ({ request }) => {
  await expect(serveDemo('--model', 'detector')).rejects.toThrow('write detector=SOURCE');
  await expect(serveDemo('--model', 'detector=nowhere.onnx')).rejects.toThrow('there is no model at');
  await expect(serveDemo('--server', 'localhost')).rejects.toThrow('write it as http://');
  await expect(serveDemo('--mirror', '.')).rejects.toThrow('inferloom pull');

  const { models, mirror } = await (await request.get(`${demo.address}settings.json`)).json();
  expect(await (await request.get(`${demo.address}${mirror}/folder/a%20model.onnx`)).text()).toBe('bytes');
  const beside = async (name) => (await request.get(demo.address + models.detector.replace(/[^/]+$/, name))).status();
  expect(await beside('blazeface.bin')).toBe(200);
  expect(await beside('..%2F..%2Fpackage.json')).toBe(404);
});
