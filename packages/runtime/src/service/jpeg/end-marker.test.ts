import fc from 'fast-check';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { withEndMarker } from './end-marker';

const side = fc.integer({ min: 1, max: 50 });
/** libjpeg writes them, so each ends just after its last block. */
const files = fc
  .record({
    width: side,
    height: side,
    pattern: fc.uint8Array({ minLength: 1, maxLength: 200 }),
    space: fc.constantFrom('srgb', 'b-w', 'cmyk'),
    options: fc.record({
      quality: fc.integer({ min: 5, max: 100 }),
      progressive: fc.boolean(),
      optimiseScans: fc.boolean(),
      optimiseCoding: fc.boolean(),
      chromaSubsampling: fc.constantFrom('4:2:0', '4:4:4'),
    }),
  })
  .map(async ({ width, height, pattern, space, options }) => {
    const picture = sharp(Buffer.alloc(width * height * 3, pattern), { raw: { width, height, channels: 3 } });
    return new Uint8Array(await picture.toColourspace(space).jpeg(options).toBuffer());
  });
const check = (property) => fc.assert(property, { seed: 1, numRuns: 40 });

test('M18: a file gets its end marker back only if it lacks nothing else', () =>
  check(
    fc.asyncProperty(files, fc.array(fc.nat(), { minLength: 5 }), async (making, cuts) => {
      const file = await making;
      for (const lacking of [0, 1, 2]) expect(withEndMarker(file.subarray(0, file.length - lacking))).toEqual(file);
      const lastScan = Buffer.from(file).lastIndexOf(Buffer.of(0xff, 0xda));
      for (const length of [file.length - 3, lastScan, ...cuts.map((cut) => cut % (file.length - 2))])
        expect(withEndMarker(file.subarray(0, length))).toBeUndefined();
    }),
  ));

test('damage to its tables or data never throws', () =>
  check(
    fc.asyncProperty(files, fc.array(fc.tuple(fc.nat(), fc.nat(255))), async (making, changes) => {
      const file = (await making).subarray(0, -2);
      for (const [place, byte] of changes)
        expect(() => withEndMarker(file.with(place % file.length, byte))).not.toThrow();
    }),
  ));
