import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addHeat } from './heat';

test('heat is the sum of the Gaussians, also of points that share a row or lie outside', () => {
  const size = { width: 19, height: 7 };
  const point = fc.record({ x: fc.integer({ min: -15, max: 35 }), y: fc.integer({ min: -6, max: 12 }) });
  const property = fc.property(fc.array(point, { maxLength: 40, size: 'max' }), fc.constantFrom(1, 3), (points, s) => {
    const heat = new Float32Array(size.width * size.height);
    addHeat(heat, size, points, s);
    const errors = heat.map((value, at) => {
      const offsets = points.map(({ x, y }) => [x - (at % size.width), y - Math.floor(at / size.width)]);
      const near = offsets.filter((offset) => offset.every((each) => Math.abs(each) <= 4 * s));
      return Math.abs(value - near.reduce((sum, [x, y]) => sum + Math.exp(-(x * x + y * y) / (2 * s * s)), 0));
    });
    expect(Math.max(...errors)).toBeLessThan(1e-5);
  });
  fc.assert(property, { seed: 3, numRuns: 40 });
});
