import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import sharp from 'sharp';
import { groupPhoto, LANDSCAPE, ROOT } from './paths';

const plain = (width, height) => sharp({ create: { width, height, channels: 3, background: '#8090a0' } });

/** What turns an upright picture into the one that each EXIF orientation stores: a mirror, then a turn. */
const STORED_AS = {
  1: [false, 0],
  2: [true, 0],
  3: [false, 180],
  4: [true, 180],
  5: [true, 270],
  6: [false, 270],
  7: [true, 90],
  8: [false, 90],
};

/** A 640×480 frame with three faces. */
export function threeFaces() {
  return sharp(groupPhoto(3)).resize(640, 480).png().toBuffer();
}

export async function inOrientation(upright, orientation) {
  const [mirrored, degrees] = STORED_AS[orientation];
  const flipped = await sharp(upright).flop(mirrored).toBuffer();
  return sharp(flipped)
    .rotate(degrees)
    .jpeg({ quality: 98, chromaSubsampling: '4:4:4' })
    .withMetadata({ orientation })
    .toBuffer();
}

/** Clear along the edges, over pixels that are pure green, and half clear just inside. */
async function withClearEdges(picture) {
  const { data, info } = await sharp(picture).ensureAlpha().raw().toBuffer({ resolveWithObject: true });
  for (let i = 0; i < data.length / 4; i++) {
    const [x, y] = [i % info.width, Math.floor(i / info.width)];
    const edge = Math.min(x, y, info.width - 1 - x, info.height - 1 - y);
    if (edge < 3) data.set([0, 255, 0, 0], i * 4);
    else if (edge < 5) data.set([200, 100, 50, 128], i * 4);
  }
  return sharp(data, { raw: info }).png().toBuffer();
}

/** Each byte twice, so that rounding to eight bits and dropping the low byte give the same. */
async function inSixteenBits(picture) {
  const { data, info } = await sharp(picture).raw().toBuffer({ resolveWithObject: true });
  const { width, height, channels } = info;
  return sharp(
    Uint16Array.from(data, (level) => level * 257),
    { raw: { width, height, channels } },
  )
    .toColourspace('rgb16')
    .png()
    .toBuffer();
}

export async function pictures() {
  const group = await threeFaces();
  const portrait = await sharp(group).extract({ left: 328, top: 32, width: 160, height: 192 }).toBuffer();
  const jpeg = await sharp(group).jpeg({ quality: 90 }).toBuffer();
  const files = {
    'group.png': group,
    'group.jpg': jpeg,
    'half.jpg': jpeg.subarray(0, jpeg.length / 2),
    'half.png': group.subarray(0, group.length / 2),
    'photo.heic': readFile(join(ROOT, 'test/support/media/gradient.heic')),
    'blank.png': plain(320, 240).png().toBuffer(),
    'dot.png': plain(1, 1).png().toBuffer(),
    'landscape.jpg': sharp(LANDSCAPE).resize(640).toBuffer(),
    'portrait.png': portrait,
    'portrait-rgba.png': sharp(portrait).ensureAlpha().toBuffer(),
    'portrait-transparent.png': withClearEdges(portrait),
    'portrait-grey.png': sharp(portrait).toColourspace('b-w').toBuffer(),
    'portrait-palette.png': sharp(portrait).png({ palette: true }).toBuffer(),
    'portrait-16-bit.png': inSixteenBits(portrait),
    'portrait-p3.png': sharp(portrait).withIccProfile('p3').toBuffer(),
    'portrait-png.jpg': portrait,
  };
  for (const orientation of Object.keys(STORED_AS))
    files[`exif-${orientation}.jpg`] = inOrientation(portrait, Number(orientation));
  // Over 4.2 megapixels, with a face that a reduced picture serves and one that it does not.
  const faces = [
    { input: await sharp(portrait).resize(1400).toBuffer(), left: 50, top: 60 },
    { input: await sharp(portrait).resize(320).toBuffer(), left: 1900, top: 900 },
  ];
  const large = await plain(2401, 1803).composite(faces).png({ compressionLevel: 0 }).toBuffer();
  for (const orientation of [1, 7]) files[`large-${orientation}.jpg`] = inOrientation(large, orientation);
  return files;
}
