import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { run } from '../../../test/support/commands';
import { CLI } from '../../../test/support/paths';
import { scratchFolder } from '../../../test/support/scratch';
import { tinyModels } from '../../../test/support/tiny-models';

const MARKUP = '<img src=x>"';
const CONFIG = {
  inputs: { image: 'image' },
  models: { net: 'means.onnx' },
  steps: {
    pixels: { use: 'image.toTensor', with: { model: 'net', colour: 'bgr', scale: 255 }, in: { image: 'image' } },
    net: { use: 'model.run', with: { model: 'net' }, in: { input: 'pixels.tensor' } },
    top: { use: 'tensor.topK', with: { labels: ['a', 'b', MARKUP] }, in: { tensor: 'net.means' } },
  },
  outputs: { labels: 'top.labels' },
};

async function projectWith(context, names) {
  const folder = scratchFolder(context);
  const red = sharp({ create: { width: 8, height: 8, channels: 3, background: 'red' } });
  mkdirSync(join(folder, 'photos'));
  for (const name of names) await red.toFile(join(folder, 'photos', name));
  writeFileSync(join(folder, 'means.onnx'), tinyModels()['means.onnx']);
  writeFileSync(join(folder, 'net.json'), JSON.stringify(CONFIG));
  return { folder, trace: (into) => run(folder, process.execPath, CLI, 'run', 'net.json', 'photos', '--trace', into) };
}

test("--trace shows the first inputs as the model saw them, and keeps users' text as text", async (context) => {
  const names = [`0${MARKUP}.png`, ...Array.from({ length: 11 }, (_, i) => `${i + 1}.png`)];
  const { folder, trace } = await projectWith(context, names);
  expect((await trace('out')).stderr).toContain('shows 10 of 12 inputs');
  const page = readFileSync(join(folder, 'out/trace.html'), 'utf8');
  expect(page).not.toMatch(/<img|<script|https?:/);
  expect(page).toContain('0&lt;img src=x&gt;&quot;.png');
  expect(page).toContain('label: &quot;&lt;img src=x&gt;');

  const [, name] = /saw<\/h4>.*?float32 \[1,3,4,4\].*?class="picture (p\d+)"/s.exec(page);
  const [, png] = new RegExp(`\\.${name}\\{.*?base64,(.*?)\\)`).exec(page);
  const pixels = await sharp(Buffer.from(png, 'base64')).raw().toBuffer();
  expect([...pixels]).toEqual(Array(16).fill([0, 0, 255]).flat());
});

test('--trace leaves a page that is no trace as it is', async (context) => {
  const { folder, trace } = await projectWith(context, ['a.png']);
  writeFileSync(join(folder, 'trace.html'), 'Mine');
  await expect(trace('.')).rejects.toMatchObject({ stderr: expect.stringContaining('would write over trace.html') });
  expect(readFileSync(join(folder, 'trace.html'), 'utf8')).toBe('Mine');
});
