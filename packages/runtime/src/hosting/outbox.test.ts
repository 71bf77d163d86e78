import { expect, test } from 'vitest';
import { createOutbox } from './outbox';

test('items go together, and one that cannot be cloned costs only itself', async () => {
  const [sent, refused] = [[], []];
  const outbox = createOutbox(
    queueMicrotask,
    (items) => sent.push(structuredClone(items)),
    (item) => refused.push(item),
  );
  for (const items of [
    [1, 2],
    [3, Math.abs, 4],
  ]) {
    for (const item of items) outbox.add(item);
    await Promise.resolve();
  }
  expect([sent, refused]).toEqual([[[1, 2], [3], [4]], [Math.abs]]);
});
