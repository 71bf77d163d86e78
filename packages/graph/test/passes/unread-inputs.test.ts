import { expect, test } from 'vitest';
import { removeUnreadInputs } from '../../src/passes/unread-inputs';
import { build } from './support';

test('an input that nothing reads goes, unless none is read', () => {
  const reading = (isRead) =>
    build((graph) => {
      const [x] = ['x', 'unread'].map((name) => graph.input(name, [1]));
      graph.output('y', isRead ? x : graph.constant(Float32Array.of(1)), [1]);
    });
  expect(removeUnreadInputs(reading(true)).inputs).toMatchObject([{ name: 'x' }]);
  expect(removeUnreadInputs(reading(false)).inputs).toHaveLength(2);
});
