import { join } from 'node:path';
import { expect, test } from 'vitest';
import { planDrawings } from './draw';

test('no drawing is written over another, or over an input', () => {
  const files = ['a/x.png', 'b/X.png', 'c/x.tiff'].map((input) => ({ input, name: input.slice(2) }));
  expect([...planDrawings(files, 'out').values()]).toEqual(
    ['x.png', 'X-2.png', 'x-3.png'].map((name) => join('out', name)),
  );
  expect(() => planDrawings(files, 'a')).toThrow('would write over');
});
