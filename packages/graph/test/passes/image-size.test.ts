import { expect, test } from 'vitest';
import { freeImageSize } from '../../src/passes/image-size';
import { build, floats, run } from './support';

const identityOf = (shape) => build((graph) => graph.output('y', graph.input('x', shape), shape));

test('a fixed RGB input takes another size, and any other is left alone', async () => {
  const [fixed, feeds] = [identityOf([1, 3, 8, 8]), { x: floats([1, 3, 1, 1], [1, 2, 3]) }];
  await expect(run(fixed, feeds)).rejects.toThrow('invalid dimensions');
  expect(await run(freeImageSize(fixed), feeds)).toEqual([1, 2, 3]);
  for (const other of [identityOf([1, 4, 8, 8]), identityOf([1, 3, 'h', 'w'])])
    expect(freeImageSize(other)).toBe(other);
});
