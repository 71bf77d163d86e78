// Real helper threads, with a shared memory and with their own.
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { expect, test, vi } from 'vitest';
import { ROOT } from '../../../test/support/paths';
import { compiledEngine } from '../../engines/src/compiled/engine';
import { errorOf, noise } from './drawing';
import { randomNetwork } from './random-float';
import { engineFor, expectAgreement, seeds, TARGETS } from './support';

function helpersFor(context) {
  const helpers = [];
  context.onTestFinished(() => Promise.all(helpers.map((helper) => helper.terminate())));
  const startHelper = () => {
    helpers.push(new Worker(join(ROOT, 'dist/node/helper-thread.js')));
    return helpers.at(-1);
  };
  return { helpers, startHelper };
}

test('three threads agree with ONNX Runtime', { timeout: 300_000 }, async (context) => {
  const engine = compiledEngine({ threads: 3, ...helpersFor(context) });
  await setTimeout(200);
  for (const seed of seeds(4, 2)) await expectAgreement(engine, randomNetwork(seed, true), 5e-5, `seed ${seed}`);
});

test('without shared memory, workers take items of a batch, and the order is kept', {
  timeout: 120_000,
}, async (context) => {
  const { helpers, startHelper } = helpersFor(context);
  const { program, x } = randomNetwork(3);
  const session = await compiledEngine({ threads: 1, workers: 3, startHelper }).open(program);
  const alone = await engineFor(TARGETS.relaxed).open(program);
  context.onTestFinished(() => session.dispose());
  const sent = vi.spyOn(MessagePort.prototype, 'postMessage');
  context.onTestFinished(() => sent.mockRestore());
  const requests = () => sent.mock.calls.flatMap(([message]) => message?.plan?.results[0].batch ?? []);
  async function check(batch) {
    const feeds = { x: noise(batch, [batch, ...x.shape.slice(1)]) };
    const [{ y }, expected] = [await session.run(feeds, ['y']), await alone.run(feeds, ['y'])];
    expect(y.shape).toEqual(expected.y.shape);
    expect(errorOf(y.data, expected.y.data)).toBeLessThan(1e-6);
  }

  await check(1);
  expect(helpers).toHaveLength(0);
  // No run waits for a helper to start.
  await vi.waitFor(
    async () => {
      sent.mockClear();
      await check(7);
      expect(requests()).toEqual([2, 2]);
    },
    { timeout: 60_000 },
  );
  await Promise.all([2, 5, 3, 1].map(check));
  expect(helpers).toHaveLength(2);
});
