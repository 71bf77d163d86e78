import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { FIXTURES, ROOT } from '../../test/support/paths';

/** Runs `npm run demo` as if typed among the fixtures. It rejects with what the command printed, if that exits. */
export function serveDemo(...args: string[]): Promise<{ address: string; stop(): void }> {
  const server = spawn(process.execPath, [join(ROOT, 'demo/serve.js'), '--port', '0', ...args], {
    env: { ...process.env, INIT_CWD: FIXTURES },
  });
  let output = '';
  return new Promise((resolve, reject) => {
    server.once('close', () => reject(new Error(output)));
    for (const stream of [server.stdout, server.stderr]) {
      stream.on('data', (text) => {
        output += text;
        const [, address] = /The demo is at (\S+)\n/.exec(output) ?? [];
        if (address) resolve({ address, stop: () => void server.kill() });
      });
    }
  });
}

export const faceNamed = (page, name) => page.locator('#faces').getByRole('button', { name, exact: true });

export async function giveName(page, face, name) {
  // A live face never holds still, which a plain click would wait for.
  await expect(face).toBeVisible({ timeout: 60_000 });
  await face.click({ force: true });
  await page.getByLabel('Name', { exact: true }).fill(name);
  await page.getByRole('button', { name: 'Remember' }).click();
}

/** Drags files onto the page. Each is `{ name, type, bytes }`. */
export async function dragIn(page, ...files) {
  const dataTransfer = await page.evaluateHandle(
    (encoded) => {
      const transfer = new DataTransfer();
      for (const { name, type, bytes } of encoded) {
        transfer.items.add(new File([Uint8Array.from(atob(bytes), (byte) => byte.charCodeAt(0))], name, { type }));
      }
      return transfer;
    },
    files.map((file) => ({ ...file, bytes: file.bytes.toString('base64') })),
  );
  await page.dispatchEvent('main', 'dragenter', { dataTransfer });
  await expect(page.locator('#drop')).toBeVisible();
  return dataTransfer;
}

export async function drop(page, ...files) {
  await page.dispatchEvent('main', 'drop', { dataTransfer: await dragIn(page, ...files) });
}

/** A WebM of a still picture, made by the browser so that the tests need no encoder. */
export async function recordVideo(page, png: Buffer): Promise<Buffer> {
  const bytes = await page.evaluate(async (base64) => {
    const image = Object.assign(new Image(), { src: `data:image/png;base64,${base64}` });
    await image.decode();
    const canvas = Object.assign(document.createElement('canvas'), { width: image.width, height: image.height });
    const recorder = new MediaRecorder(canvas.captureStream(), { mimeType: 'video/webm;codecs=vp8' });
    const chunks = [];
    recorder.ondataavailable = ({ data }) => data.size > 0 && chunks.push(data);
    recorder.start(50);
    while (chunks.length < 6) {
      canvas.getContext('2d').drawImage(image, 0, 0);
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    await new Promise((onstop) => Object.assign(recorder, { onstop }).stop());
    return [...new Uint8Array(await new Blob(chunks).arrayBuffer())];
  }, png.toString('base64'));
  return Buffer.from(bytes);
}

export async function tabTo(page, target) {
  for (let presses = 0; presses < 30; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press('Tab');
  }
  throw new Error('The Tab key does not reach it.');
}
