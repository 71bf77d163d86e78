// What each sample picture should decode to. pngjs shares no code with a browser's decoders or with sharp's.
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import sharp from 'sharp';
import { DATA, FIXTURES } from '../../support/paths';

const IMAGES = join(DATA, 'images');

/** A PNG's pixels over white, as RGBA. */
function overWhite(file: string) {
  const { width, height, data } = PNG.sync.read(readFileSync(join(IMAGES, file)));
  const pixels = Uint8ClampedArray.from(data, (value: number, i) => {
    const alpha = data[i | 3] / 255;
    return i % 4 === 3 ? 255 : value * alpha + 255 * (1 - alpha);
  });
  return { width, height, pixels };
}

async function writeExifSamples() {
  const { data, info } = await sharp(join(IMAGES, 'exif/Portrait_1.jpg'), { ignoreIcc: true })
    .ensureAlpha()
    .raw()
    .toBuffer({ resolveWithObject: true });
  writeFileSync(join(FIXTURES, 'expected/upright'), data);
  const { width, height } = info;
  return [1, 2, 3, 4, 5, 6, 7, 8].map((turn) => ({
    file: `images/exif/Portrait_${turn}.jpg`,
    expected: 'expected/upright',
    width,
    height,
  }));
}

/** Copies the samples among the fixtures, each with the pixels of its PNG or of the upright photo, and lists them. */
export async function writeSamples() {
  cpSync(IMAGES, join(FIXTURES, 'images'), { recursive: true });
  mkdirSync(join(FIXTURES, 'expected'), { recursive: true });
  const files = ['png', 'jpeg', 'webp'].flatMap((folder) =>
    readdirSync(join(IMAGES, folder))
      .filter((name) => /\.(png|jpg|webp)$/.test(name))
      .map((name) => `${folder}/${name}`),
  );
  const samples = files.map((file, index) => {
    const { width, height, pixels } = overWhite(file.replace(/\..*/, '.png'));
    writeFileSync(join(FIXTURES, `expected/${index}`), pixels);
    return { file: `images/${file}`, expected: `expected/${index}`, width, height };
  });
  return [...samples, ...(await writeExifSamples())];
}
