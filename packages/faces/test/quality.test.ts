import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { BLAZEFACE, DLIB } from '../../../test/support/paths';
import { threeFaces } from '../../../test/support/pictures';
import { sharpness } from '../../vision/src/pixels/sharpness';
import { turnOf } from '../src/view';

test('turn is the yaw of a head in three dimensions, whatever its tilt, size and kind of landmarks', () => {
  // Eyes, nose tip and mouth, in millimetres: the nose stands 32 out, and the mouth is 70 below the eyes.
  const eyesAndNose = [
    [-32, 0, 0],
    [32, 0, 0],
    [0, 40, 32],
  ];
  const five = [...eyesAndNose, [-25, 70, 0], [25, 70, 0]];
  const six = [...eyesAndNose, [0, 70, 0], [-75, 20, -80], [75, 20, -80]];
  for (const head of [five, six]) {
    for (const [yaw, tilt, scale] of [
      [0, 0, 1],
      [0, 1, 3],
      [0.5, -0.4, 0.2],
      [-1.2, 2, 1],
    ]) {
      const seen = head.map(([x, y, z]) => {
        const across = x * Math.cos(yaw) + z * Math.sin(yaw);
        const [cos, sin] = [scale * Math.cos(tilt), scale * Math.sin(tilt)];
        return { x: 9 + across * cos - y * sin, y: 4 + across * sin + y * cos };
      });
      expect(turnOf(seen)).toBeCloseTo(Math.abs(yaw) / (Math.PI / 2), 9);
    }
  }
  expect(turnOf(Array(5).fill({ x: 1, y: 1 }))).toBe(1);
});

test("a wave's sharpness is tan(half its phase step), whatever its contrast and the crop's size", () => {
  const wave = (side, period, contrast, slant = 1) => {
    const at = (i) => ((i % side) + slant * Math.floor(i / side)) / period;
    const data = Uint8ClampedArray.from(
      { length: side * side * 4 },
      (_, i) => 128 + contrast * Math.sin(2 * Math.PI * at(i >> 2) + 0.3),
    );
    return sharpness({ width: side, height: side, data });
  };
  expect(wave(112, 14, 120)).toBeCloseTo(Math.tan((Math.PI * 2) / 14), 1);
  expect(wave(112, 14, 30)).toBeCloseTo(Math.tan((Math.PI * 2) / 14), 1);
  expect(wave(168, 42, 120)).toBeCloseTo(Math.tan((Math.PI * 3) / 42), 1);
  expect([wave(112, 14, 120, 0), wave(112, 14, 0), wave(1, 14, 120)]).toEqual([0, 0, 0]);
});

test('P24: a good portrait passes, and is flagged when it is blurred or 20 px across', async ({ onTestFinished }) => {
  const pipeline = await createPipeline(faces({ detector: BLAZEFACE, embedder: DLIB }));
  onTestFinished(() => pipeline.dispose());
  const portrait = await sharp(await threeFaces())
    .extract({ left: 328, top: 32, width: 160, height: 192 })
    .toBuffer();
  const qualityOf = async (picture) => (await pipeline.run({ image: await picture.toBuffer() })).faces[0].quality;
  const { flags, size } = await qualityOf(sharp(portrait));
  expect(flags).toEqual([]);
  expect((await qualityOf(sharp(portrait).blur(size / 20))).flags).toContain('blurred');
  expect((await qualityOf(sharp(portrait).resize(Math.round((160 * 20) / size)))).flags).toContain('tiny');
});
