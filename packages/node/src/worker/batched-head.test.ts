import { joinTensors } from '@inferloom/core/values/tensor';
import { tensorWriter } from '@inferloom/vision/pixels/to-tensor';
import { expect, test } from 'vitest';
import { GraphBuilder } from '../../../../test/support/graph-builder';
import { thisMachine } from './gpus';
import { startNative } from './native';

const [SIDE, FEATURES] = [32, 3 * 32 * 32];

/** Output `i` is `i + 1` times how far the input's sum would be above zero with its mean taken from each element. */
function embedder(length, attributes = { transB: 1 }) {
  const graph = new GraphBuilder();
  const x = graph.input('x', [1, 3, SIDE, SIDE]);
  const centred = graph.op('Relu', [graph.op('Sub', [x, graph.op('ReduceMean', [x])])]);
  const row = graph.op('Reshape', [centred, graph.constant(BigInt64Array.of(1n, -1n), [2], 'int64')]);
  const weights = new Float32Array(length * FEATURES).map((_, i) => 1 + Math.floor(i / FEATURES));
  const dense = graph.op('Gemm', [row, graph.constant(weights, [length, FEATURES])], attributes);
  graph.output('y', graph.op('Relu', [dense]), [1, length]);
  return graph.finish();
}

async function open(model, context) {
  const { engine } = await startNative('cpu', { threads: 1, isNamed: true }, (work) => work(), thisMachine);
  const session = await engine.open(model);
  context.onTestFinished(() => session.dispose());
  return session;
}

test('a model of one item with a large head takes batches, and keeps their items apart', async (context) => {
  const session = await open(embedder(700), context);
  expect(session).toMatchObject({ batched: true, outputs: [{ name: 'y', shape: [1, 700] }] });
  const write = tensorWriter({ layout: 'nchw', colour: 'rgb', mean: 0, scale: 1, type: 'float32' });
  // The upper half is at the level and the lower is black, so half the elements are half the level above the mean.
  const picture = (level) => ({
    ...{ width: SIDE, height: SIDE },
    data: new Uint8ClampedArray(4 * SIDE * SIDE).fill(level, 0, 2 * SIDE * SIDE),
  });
  const batch = () =>
    joinTensors(
      [2, 4, 6].map((level) => write(picture(level))),
      [3, 3, SIDE, SIDE],
    );
  const expected = [1, 2, 3].flatMap((half) => Array.from({ length: 700 }, (_, i) => ((i + 1) * half * FEATURES) / 2));
  for (const x of [batch(), { ...batch() }]) {
    const { y } = await session.run({ x }, ['y']);
    expect([y.shape, [...y.data]]).toEqual([[3, 700], expected]);
  }
});

test('a small head is left with its model', async (context) => {
  expect((await open(embedder(10), context)).batched).toBe(false);
});
