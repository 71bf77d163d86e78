import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatFloat32, parseNumber } from './numbers';

const check = (property) => fc.assert(property, { seed: 1, numRuns: 5000 });

test('a number is read as JavaScript reads it, with either mark', () => {
  check(
    fc.property(fc.stringMatching(/^-?\d{1,12}(\.\d{0,12})?(e-?\d)?$/), (text) =>
      [parseNumber(text, '.'), parseNumber(text.replace('.', ','), ',')].every((value) =>
        Object.is(value, Number(text)),
      ),
    ),
  );
  for (const text of ['', ' ', '-', '.', '0x10', '1.2.3', '1,5', '1 000'])
    expect(parseNumber(text, '.')).toBeUndefined();
  expect(parseNumber('1.234', ',')).toBeUndefined();
});

test('a float32 is written short, and reads back the same', () => {
  const floats = fc.oneof(
    fc.float({ noNaN: true }),
    fc.integer().map((whole) => Math.fround(whole / 2 ** 28 / 3)),
  );
  check(fc.property(floats, (value) => Math.fround(Number(formatFloat32(value))) === value));
  const texts = ['0.1', '-2.5', '0.001', '123456.7', '0.33333334', '1000'];
  expect(texts.map((text) => formatFloat32(Math.fround(Number(text))))).toEqual(texts);
});
