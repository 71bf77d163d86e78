import { describe, expect, test } from 'vitest';
import { runStep } from '../../../../test/oracles/vision/tools';
import { paintWithSharp } from '../node/paint';
import { coverGaps, hideBackground, hideBoxes, holdBoxes } from './public';
import { drawSteps } from './steps';

const [drawResults, hideBoxesStep, hideBackgroundStep] = drawSteps(paintWithSharp);

function imageOf(width, height, colourAt) {
  const pixels = Array.from({ length: width * height }, (_, i) => [...colourAt(i % width, Math.floor(i / width)), 255]);
  return { width, height, data: Uint8ClampedArray.from(pixels.flat()) };
}
const pixelOf = ({ width, data }, x, y) => [...data.subarray((y * width + x) * 4, (y * width + x) * 4 + 3)];
const black = (width, height) => imageOf(width, height, () => [0, 0, 0]);
const chequers = (size, square) =>
  imageOf(size, size, (x, y) => Array(3).fill(((Math.floor(x / square) + Math.floor(y / square)) % 2) * 255));
const square = (x, y, side) => ({ x, y, width: side, height: side });
/** The subject is the left half. */
const halfMask = (width, height) => ({
  type: 'uint8',
  shape: [height, width],
  data: Uint8Array.from({ length: width * height }, (_, i) => (i % width < width / 2 ? 255 : 0)),
});
const GREEN = [0x19, 0xe6, 0x8c];

describe('hiding', () => {
  test.for([16, 48, 200])('a box of %i px loses details an eighth of its size, and the rest is untouched', (side) => {
    const image = chequers(side * 2, side / 8);
    const before = structuredClone(image);
    hideBoxes(image, [{ box: square(side / 2, side / 2, side) }]);
    for (let along = side / 2; along < side * 1.5; along++)
      expect(Math.abs(pixelOf(image, along, side)[0] - 128)).toBeLessThan(12);
    for (const x of [0, side / 4 - 1, side * 1.75]) expect(pixelOf(image, x, side)).toEqual(pixelOf(before, x, side));
  });

  test('a colour or a picture covers a box, as far as it is inside', () => {
    const image = black(8, 8);
    hideBoxes(image, [square(-3, -3, 5.2), square(20, 20, 4), square(Number.NaN, 0, 4)], { fill: '#f80', margin: 0 });
    hideBoxes(image, [square(4, 4, 4)], { fill: imageOf(2, 1, () => [1, 2, 3]), margin: 0 });
    const diagonal = [0, 2, 3, 4, 7].map((at) => pixelOf(image, at, at).join());
    expect(diagonal).toEqual(['255,136,0', '255,136,0', '0,0,0', '1,2,3', '1,2,3']);
  });

  test('a background is blurred or replaced by the mask, which blends and stretches', async () => {
    const image = chequers(160, 1);
    const { image: blurred } = await runStep(hideBackgroundStep, { image, mask: halfMask(160, 160) });
    expect([pixelOf(blurred, 78, 0)[0], pixelOf(blurred, 79, 0)[0], pixelOf(image, 81, 0)[0]]).toEqual([0, 255, 255]);
    expect(Math.abs(pixelOf(blurred, 81, 80)[0] - 128)).toBeLessThan(4);
    const row = black(6, 1);
    hideBackground(row, { type: 'uint8', shape: [1, 3], data: Uint8Array.of(255, 64, 0) }, { fill: '#c8c8c8' });
    expect([0, 1, 2, 3, 4, 5].map((x) => pixelOf(row, x, 0)[1])).toEqual([0, 0, 150, 150, 200, 200]);
  });

  test('the step leaves its input as it was', async () => {
    const image = black(8, 8);
    const result = await runStep(hideBoxesStep, { image, items: [{ box: square(2, 2, 4) }] }, { fill: '#fff' });
    expect([pixelOf(result.image, 1, 1)[0], pixelOf(image, 1, 1)[0]]).toEqual([255, 0]);
  });

  test('a slip is an error, and never leaves a face in view unsaid', () => {
    const image = black(8, 8);
    expect(() => hideBoxes(image, { faces: [] })).toThrow('not a list');
    expect(() => hideBoxes(image, [[0, 0, 4, 4]])).toThrow('not a box');
    expect(() => hideBoxes({}, [])).toThrow("not a canvas's 2D context");
    expect(() => hideBoxes(image, [], { fill: 'blue' })).toThrow('not a colour');
    expect(() => hideBoxes(image, [], { margin: -1 })).toThrow('"margin"');
    expect(() => hideBackground(image, image)).toThrow('not a mask');
  });
});

describe('missed boxes', () => {
  const contains = (outer, inner) =>
    inner.x - outer.x > -0.01 &&
    outer.x + outer.width - inner.x > 19.99 &&
    outer.y <= 50 &&
    outer.y + outer.height >= 70;
  const pathOf = (frame) => square(frame * 3, 50, 20);
  async function* clip(count, outputsAt) {
    for (let frame = 0; frame < count; frame++)
      yield { frame, time: frame / 30, image: { width: 640, height: 480 }, outputs: outputsAt(frame) };
  }
  async function boxesOf(results) {
    const all = [];
    for await (const { frame, boxes } of coverGaps(results)) all[frame] = boxes;
    return all;
  }

  test.for([7, undefined])(
    'a moving face with the id %s is covered through a gap, and before and after',
    async (id) => {
      const isSeen = (frame) => (frame >= 30 && frame < 40) || (frame >= 62 && frame < 70);
      const boxes = await boxesOf(clip(120, (frame) => ({ faces: isSeen(frame) ? [{ id, box: pathOf(frame) }] : [] })));
      for (let frame = 30; frame <= 83; frame++)
        expect(
          boxes[frame].some((box) => contains(box, pathOf(frame))),
          `frame ${frame}`,
        ).toBe(true);
      const covered = boxes.flatMap((some, frame) => (some.length > 0 ? frame : []));
      expect([covered[0], covered.at(-1), covered.length, boxes.length]).toEqual([15, 84, 70, 120]);
    },
  );

  test('the frames before a failure are given', async () => {
    const frames = [];
    const results = clip(9, (frame) => {
      if (frame === 5) throw new Error('damaged');
      return {};
    });
    const read = async () => {
      for await (const { frame } of coverGaps(results)) frames.push(frame);
    };
    await expect(read()).rejects.toThrow('damaged');
    expect(frames).toEqual([0, 1, 2, 3, 4]);
  });

  test('in a live stream, one of two faces that overlap is held when it is missed', () => {
    const hold = holdBoxes();
    const [left, right] = [{ box: square(0, 0, 20) }, { box: square(5, 0, 20) }];
    hold([left, right], 0);
    expect([0.1, 0.2, 0.3, 0.5, 0.6].map((time) => hold([right], time).length)).toEqual([2, 2, 2, 2, 1]);
  });
});

test('draw.results draws boxes, meshes and masks, and takes a label as text', async () => {
  const face = { box: square(10, 10, 180), label: '</text><a & b\0', mesh: [{ x: 120.5, y: 120.5, z: 0 }] };
  const results = { faces: [face], mask: halfMask(200, 200) };
  const { image } = await runStep(drawResults, { image: black(200, 200), results });
  expect([pixelOf(image, 189, 100), pixelOf(image, 120, 120), pixelOf(image, 150, 100)]).toEqual([
    GREEN,
    GREEN,
    [0, 0, 0],
  ]);
  for (const [channel, value] of pixelOf(image, 50, 100).entries())
    expect(Math.abs(value - GREEN[channel] / 2)).toBeLessThan(2);
});
