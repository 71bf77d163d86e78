import { expect, test } from 'vitest';
import { raiseOpset } from '../../src/passes/raise-opset';
import { build, floats, run } from './support';

test.for([
  ['Slice', { starts: [1], ends: { bigints: [2n ** 63n - 1n] }, axes: [1] }],
  ['Clip', { max: { float: 2 } }],
  ['Pad', { pads: [0, 1, 0, 0], value: { float: 7 } }],
  ['ReduceSum', { axes: [0] }],
  ['Softmax', {}],
  ['TopK', { k: 2 }],
])('%s of opset 9 gives the same at opset 13', async ([op, attributes]) => {
  const old = build(
    (graph) => {
      const [y] = graph.opWithOutputs(op, [graph.input('x', [2, 3])], attributes, op === 'TopK' ? 2 : 1);
      graph.output('y', y, [null, null]);
    },
    { opset: 9 },
  );
  const [raised, feeds] = [raiseOpset(old), { x: floats([2, 3], [1, 5, 3, -2, 0, 4]) }];
  expect(raised.opset).toBe(13);
  expect(await run(raised, feeds)).toEqual(await run(old, feeds));
  expect(raiseOpset(raised)).toBe(raised);
});
