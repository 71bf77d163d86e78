import { expect, test } from 'vitest';
import { placeLabels } from './public';
import { drawingOf } from './shapes';

const PICTURE = { width: 300, height: 200 };
const square = (x, y, side = 40) => ({ x, y, width: side, height: side });
const place = (boxes, side?) =>
  placeLabels(
    boxes.map((box) => ({ box, width: 60, height: 10, side })),
    PICTURE,
    2,
  );

test('a label goes above its box, or on the side that it is given', () => {
  expect(place([square(50, 50)])).toEqual([{ x: 50, y: 38, width: 60, height: 10, side: 'above', isClear: true }]);
  expect(place([square(50, 50)], 'right')).toMatchObject([{ x: 92, y: 50, side: 'right' }]);
});

test('it avoids the edge, other boxes and other labels', () => {
  expect(place([square(260, 0)])).toMatchObject([{ x: 240, y: 42, isClear: true }]);
  expect(place([square(50, 100), square(50, 55)])).toMatchObject([{ y: 142 }, { y: 43 }]);
  expect(place([square(50, 50), square(95, 50)])).toMatchObject([{ y: 38 }, { y: 92 }]);
});

test('with no room, it says so, and stays in the picture', () => {
  expect(place([{ x: 0, y: 0, ...PICTURE }])).toMatchObject([{ x: 0, y: 0, isClear: false }]);
});

test('drawn labels avoid boxes too', () => {
  const objects = [square(50, 100), square(50, 55)].map((box) => ({ box, label: 'cat' }));
  const [lower, upper] = drawingOf(objects, PICTURE).texts;
  expect(lower.y - lower.size).toBeGreaterThan(139);
  expect(upper.y).toBeLessThan(55);
});

test('bad input is refused', () => {
  expect(() => placeLabels([{ box: square(0, 0) }], PICTURE)).toThrow('Give { box, width, height }');
  expect(() => placeLabels([], undefined)).toThrow('Give { width, height }');
  expect(() => placeLabels([], PICTURE, Number.NaN)).toThrow('Give a number');
});
