import { expect, test } from 'vitest';
import { headOf } from '../src/liveness/head';
import { parallaxFrom, showsDepth } from '../src/liveness/parallax';
import { cropAt, faceAt } from './liveness-support';

function parallaxOf(shape, yaw, light = 1) {
  const headAt = (angle, ...rest) => headOf(faceAt({ yaw: angle, roll: 0.3, crop: cropAt(angle, shape, ...rest) }), 0);
  return parallaxFrom(headAt(0))(headAt(yaw, light));
}

test.for([-25, 20])("a head's nose slides by its own depth in a turn of %d°, in any light", (yaw) => {
  const parallax = parallaxOf('head', yaw, yaw < 0 ? 0.5 : 1);
  expect(Math.abs(parallax.amount - 1)).toBeLessThan(0.25);
  expect(showsDepth(parallax)).toBe(true);
});

test.for(['cylinder', 'fold', 'crease across the face'])(
  "that of a %s does not, though its mesh moves as a head's",
  (shape) => {
    const parallax = parallaxOf(shape, 22);
    expect(Math.abs(parallax.amount)).toBeLessThan(0.15);
    expect(showsDepth(parallax)).toBe(false);
  },
);

test('a crop with no detail shows no depth', () => {
  const blank = (yaw) => headOf(faceAt({ yaw, crop: cropAt(yaw, 'head', 0) }), 0);
  expect(showsDepth(parallaxFrom(blank(0))(blank(20)))).toBe(false);
});
