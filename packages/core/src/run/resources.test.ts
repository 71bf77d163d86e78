import { setImmediate as nextTask } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import {
  defineStep,
  isImage,
  isTensor,
  loadPlan,
  plan,
  RunResources,
  storageOf,
  storedImage,
  toMemory,
} from '../index';

function loadWith(run, images) {
  const own = defineStep({ name: 'own', images, inputs: { x: 'json' }, outputs: { y: 'json' }, run });
  const value = { inputs: { x: 'json' }, steps: { s: { use: 'own', in: { x: 'x' } } }, outputs: { y: 's.y' } };
  return loadPlan(plan({ value }, [own]), { nextTask });
}

function onGpu(resources) {
  const fetch = vi.fn(async () => Uint8ClampedArray.of(1, 2, 3, 255));
  resources.usesGpu = true;
  return { fetch, image: storedImage(1, 1, { location: 'gpu' }, fetch, () => resources.isFreed) };
}

test.for([1, 'fail'])('what a step allocates is freed in reverse order, past a cleanup that throws (%s)', async (x) => {
  const freed = [];
  const loaded = await loadWith(({ x }, { onRunEnd }) => {
    onRunEnd(() => freed.push('first'));
    onRunEnd(() => JSON.parse('{'));
    onRunEnd(() => freed.push('last'));
    if (x === 'fail') throw new Error('No');
    return { y: [...freed] };
  });
  const result = await loaded.run({ x }).then(
    ({ outputs }) => outputs.y,
    ({ code }) => code,
  );
  expect([result, freed]).toEqual([x === 1 ? [] : 'step-failed', ['last', 'first']]);
});

test('deferred work keeps the memory of its run, and a late cleanup runs at once', () => {
  const [resources, free] = [new RunResources(), vi.fn()];
  resources.onEnd(free);
  resources.retain().release();
  expect(free).toHaveBeenCalledTimes(0);
  resources.release();
  expect(free).toHaveBeenCalledTimes(1);
  resources.onEnd(free);
  expect(free).toHaveBeenCalledTimes(2);
});

test.for([
  [undefined, 1],
  [{ gpu: true }, 0],
])('an image is read back only for a step that does not accept the GPU (%j)', async ([images, reads]) => {
  const resources = new RunResources();
  const { image, fetch } = onGpu(resources);
  await (await loadWith(() => ({ y: 0 }), images)).run({ x: [{ image }, image] }, undefined, { resources });
  expect(fetch).toHaveBeenCalledTimes(reads);
});

test('after its run, an image that was read is plain data, and one that was not says so', async () => {
  const resources = new RunResources();
  const [read, unread] = [onGpu(resources).image, onGpu(resources).image];
  expect(() => read.data).toThrow('toMemory');
  await toMemory(read);
  resources.release();
  expect([read.storage, [...read.data]]).toEqual([undefined, [1, 2, 3, 255]]);
  expect(() => unread.data).toThrow('freed');
});

test('data with a field named "storage" does not pass for a stored value', async () => {
  const storage = { location: 'images', images: [], recipe: {}, read: true };
  expect(isTensor({ type: 'float32', shape: [9], storage })).toBe(false);
  expect(isImage({ width: 1, height: 1, storage: { ...storage, location: 'gpu' } })).toBe(false);
  expect(storageOf({ storage }, 'images')).toBeUndefined();
  expect(await toMemory({ storage })).toEqual({ storage });
});
