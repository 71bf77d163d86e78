import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { expect } from '@playwright/test';
import sharp from 'sharp';
import { test } from '../../support/in-page';
import { FIXTURES } from '../../support/paths';
import { withRuntime } from '../runtime.js';
import { digests, outcomes } from './compare.js';

/** What Node and the page make of these files, by name. */
async function decodeEverywhere(inPage, files, how = 'outcomes') {
  mkdirSync(join(FIXTURES, 'kinds'), { recursive: true });
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(FIXTURES, 'kinds', name), await bytes);
  const names = Object.keys(files).map((name) => `kinds/${name}`);
  return {
    node: await withRuntime({ origin: process.env.PLAIN_ORIGIN }, (runtime) =>
      ({ digests, outcomes })[how](runtime, names),
    ),
    page: await inPage(
      async (runtime, { names, how }) => (await import('/test/conformance/pictures/compare.js'))[how](runtime, names),
      { names, how },
    ),
  };
}

const expectEach = (results, expectedOf) => {
  for (const [where, found] of Object.entries(results))
    expect.soft(found, where).toEqual(Object.fromEntries(Object.keys(found).map((file) => [file, expectedOf(file)])));
};

const photo = () => sharp(join(FIXTURES, 'portrait.png'));

/** The faults of PngSuite's corrupt files, under their names there. */
function corruptions(png: Buffer) {
  const changed = (at, byte) => Buffer.from(png).fill(byte, at, at + 1);
  const withHeader = (at, byte) => {
    const file = changed(at, byte);
    file.writeUInt32BE(crc32(file.subarray(12, 29)), 29);
    return file;
  };
  const asText = (from, to) => Buffer.from(png.toString('latin1').replaceAll(from, to), 'latin1');
  const data = png.indexOf('IDAT') - 4;
  const checksum = data + 8 + png.readUInt32BE(data);
  return {
    'xs1.png': changed(0, 0x09),
    'xs7.png': changed(6, 0x20),
    'xcr.png': asText('\n', '\r'),
    'xlf.png': asText('\r', '\n'),
    'xhd.png': changed(29, ~png[29]),
    'xcs.png': changed(checksum, ~png[checksum]),
    'flipped.png': changed(checksum - 20, ~png[checksum - 20]),
    'xc1.png': withHeader(25, 1),
    'xc9.png': withHeader(25, 9),
    'xd0.png': withHeader(24, 0),
    'xd3.png': withHeader(24, 3),
    'xd9.png': withHeader(24, 99),
    'xdt.png': Buffer.concat([png.subarray(0, data), png.subarray(-12)]),
  };
}

test('P18: a corrupt PNG, and half a file of any format, is an error that names the format', async ({ inPage }) => {
  const half = async (picture) => {
    const bytes = await picture.toBuffer();
    return bytes.subarray(0, bytes.length >> 1);
  };
  const results = await decodeEverywhere(inPage, {
    ...corruptions(await photo().resize(32).png().toBuffer()),
    'interlaced.png': half(photo().png({ progressive: true })),
    'baseline.jpeg': half(photo().jpeg()),
    'progressive.jpeg': half(photo().jpeg({ progressive: true })),
    'lossy.webp': half(photo().webp()),
    'lossless.webp': half(photo().webp({ lossless: true, effort: 0 })),
    'still.gif': half(photo().gif({ effort: 1 })),
    'still.avif': half(photo().avif({ effort: 0 })),
  });
  expectEach(results, (file) =>
    expect.stringMatching(RegExp(`^invalid-image: .* ${file.split('.')[1]} .*damaged or cut off`, 'i')),
  );
});

test('M18: a JPEG that lacks only its end marker gives the pixels of the whole file', async ({ inPage }) => {
  const files = {};
  for (const progressive of [false, true]) {
    const whole = await photo().resize(96).jpeg({ progressive }).toBuffer();
    files[`${progressive}-whole.jpg`] = whole;
    files[`${progressive}-unended.jpg`] = whole.subarray(0, -2);
    files[`${progressive}-cut.jpg`] = whole.subarray(0, -4);
    files[`${progressive}-zeroed.jpg`] = Buffer.concat([whole.subarray(0, whole.length >> 1), Buffer.alloc(50_000)]);
  }
  const results = await decodeEverywhere(inPage, files, 'digests');
  for (const found of Object.values(results)) {
    for (const progressive of [false, true]) {
      const of = (name) => found[`kinds/${progressive}-${name}.jpg`];
      expect(of('whole')).toMatch(/^[\da-f]{64}$/);
      expect([of('unended'), of('cut'), of('zeroed')]).toEqual([of('whole'), 'invalid-image', 'invalid-image']);
    }
  }
});

/** 32×16 and black, with a white top left quarter. */
const marked = () =>
  sharp({ create: { width: 16, height: 8, channels: 3, background: 'white' } }).extend({
    right: 16,
    bottom: 8,
    background: 'black',
  });

test('P16: a JPEG, PNG or AVIF is turned by its orientation, and a WebP is not, as in browsers', async ({
  inPage,
  browserName,
}) => {
  test.skip(browserName === 'webkit', 'WebKitGTK turns only a JPEG, which the conformance suite checks');
  // Orientation 5 swaps the axes, so the mark stays at the top left, and 6 takes it away.
  const files = [5, 6].flatMap((orientation) =>
    ['jpeg', 'png', 'webp', 'avif'].map((format) => [
      `${orientation}.${format}`,
      marked().withMetadata({ orientation }).toFormat(format).toBuffer(),
    ]),
  );
  expectEach(await decodeEverywhere(inPage, Object.fromEntries(files)), (file) => ({
    ...(file.endsWith('webp') ? { width: 32, height: 16 } : { width: 16, height: 32 }),
    corner: Array(3).fill(expect.closeTo(/5|webp/.test(file) ? 255 : 0, -1)),
  }));
});

test("a CMYK JPEG's inks become colours by one rule, with no printer's profile", async ({ inPage }) => {
  const inks = sharp({ create: { width: 8, height: 8, channels: 3, background: '#c86432' } }).toColourspace('cmyk');
  const file = await inks.jpeg({ quality: 100 }).toBuffer();
  const [c, m, y, k] = await sharp(file).pipelineColourspace('cmyk').toColourspace('cmyk').raw().toBuffer();
  const corner = [c, m, y].map((ink) => expect.closeTo(((255 - ink) * (255 - k)) / 255, -0.5));
  expectEach(await decodeEverywhere(inPage, { 'inks.jpg': file }), () => ({ width: 8, height: 8, corner }));

  // Shrinking lets a JPEG be decoded at a reduced scale, which is another path.
  const large = await sharp(file)
    .pipelineColourspace('cmyk')
    .toColourspace('cmyk')
    .resize(2400)
    .jpeg({ quality: 100 })
    .toBuffer();
  const small = { use: 'image.resize', with: { size: 40, filter: 'bicubic' }, in: { image: 'image' } };
  const { image } = await withRuntime({ origin: process.env.PLAIN_ORIGIN }, async ({ create }) =>
    (await create({ inputs: { image: 'image' }, steps: { small }, outputs: { image: 'small.image' } })).run({
      image: large,
    }),
  );
  expect([...image.data.subarray(0, 3)]).toEqual(corner);
});

test('what phones and editors add to a file is passed over, and an animation gives its first frame', async ({
  inPage,
}) => {
  const plain = (background) => sharp({ create: { width: 8, height: 8, channels: 3, background } });
  const [jpeg, png, next] = await Promise.all(
    [plain('white').jpeg(), plain('white').png(), plain('black').png()].map((each) => each.toBuffer()),
  );
  const animation = () => sharp([png, next], { join: { animated: true } });
  const results = await decodeEverywhere(inPage, {
    'motion.jpg': Buffer.concat([jpeg, Buffer.from('\0\0\0\x18ftypmp42'), next]),
    'two-pictures.jpg': Buffer.concat([jpeg, await plain('black').jpeg().toBuffer()]),
    'padded.jpg': Buffer.concat([jpeg.subarray(0, -2), Buffer.alloc(9), jpeg.subarray(-2)]),
    'trailing.png': Buffer.concat([png, Buffer.from('\r\n')]),
    'bad-profile.png': plain('white')
      .withIccProfile('p3')
      .png()
      .toBuffer()
      .then((file) => file.fill(0, file.indexOf('iCCP') + 30, file.indexOf('iCCP') + 34)),
    'animated.gif': animation().gif().toBuffer(),
    'animated.webp': animation().webp({ lossless: true }).toBuffer(),
  });
  expectEach(results, () => ({ width: 8, height: 8, corner: [255, 255, 255] }));
});

test('a colour profile is not applied', async ({ inPage }) => {
  const red = () => sharp({ create: { width: 8, height: 8, channels: 3, background: '#e01010' } }).withIccProfile('p3');
  const files = {
    'p3.jpg': await red().jpeg({ quality: 100 }).toBuffer(),
    'p3.png': await red().png().toBuffer(),
    'p3.webp': await red().webp({ lossless: true }).toBuffer(),
  };
  // That red in Display P3, by the matrices of CSS Color 4.
  const corner = [206, 48, 36].map((level) => expect.closeTo(level, -0.7));
  expectEach(await decodeEverywhere(inPage, files), () => ({ width: 8, height: 8, corner }));
});

test("P18: the end of a JPEG's thumbnail does not hide that the picture is cut off", async ({ inPage }) => {
  const [thumbnail, jpeg] = await Promise.all([photo().resize(8).jpeg().toBuffer(), marked().jpeg().toBuffer()]);
  // A byte of fill, and then an APP15 segment.
  const segment = Buffer.concat([Buffer.from([0xff, 0xff, 0xef, 0, 0]), thumbnail]);
  segment.writeUInt16BE(thumbnail.length + 2, 3);
  const whole = Buffer.concat([jpeg.subarray(0, 2), segment, jpeg.subarray(2)]);
  expectEach(await decodeEverywhere(inPage, { 'whole.jpg': whole, 'cut.jpg': whole.subarray(0, -10) }), (file) =>
    file.endsWith('cut.jpg') ? expect.stringContaining('cut off') : expect.objectContaining({ width: 32, height: 16 }),
  );
});
