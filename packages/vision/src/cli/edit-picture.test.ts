import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sharp from 'sharp';
import { expect, onTestFinished, test } from 'vitest';
import { editPicture } from './edit-picture';

test('what lay under transparent pixels is not copied', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'inferloom-edit-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [input, output] = [join(folder, 'cut-out.png'), join(folder, 'copy.png')];
  const pixels = Uint8Array.of(10, 20, 30, 0, 40, 50, 60, 128, 70, 80, 90, 255);
  await sharp(pixels, { raw: { width: 3, height: 1, channels: 4 } }).toFile(input);
  await editPicture(input, output, (image) => image);
  expect([...(await sharp(output).raw().toBuffer())]).toEqual([255, 255, 255, 0, 40, 50, 60, 128, 70, 80, 90, 255]);
});
