// Weights that are packed row by row, and a file that shrinks as they are.
import { expect, test } from 'vitest';
import { readOnnx } from '../../formats/src/onnx/read';
import { drawing, noise } from './drawing';
import { engineFor, expectAgreement, TARGETS } from './support';

/** Large enough for several bands, with a last block that is not full. */
const [DEPTH, OUTPUTS] = [1204, 299];

test.for(Object.keys(TARGETS))('a large float matrix is packed right in %s SIMD', async (simd) => {
  const { graph, constant, output } = drawing(1);
  output('y', graph.op('MatMul', [graph.input('x', ['n', DEPTH]), constant([DEPTH, OUTPUTS], -0.1, 0.1)]), 2);
  await expectAgreement(engineFor(TARGETS[simd]), { program: graph.finish(), x: noise(1, [3, DEPTH]) }, 1e-5);
});

test.for([
  ['int8 within ±64', Int8Array, [-64, 64], () => 0],
  ['int8', Int8Array, [-128, 127], () => 0],
  ['uint8', Uint8Array, [0, 255], () => 128],
  ['uint8 with a zero for each channel', Uint8Array, [60, 180], (channel) => 100 + (channel % 50)],
  ['uint8 that fits no int8', Uint8Array, [0, 255], (channel) => channel % 200],
])('a large matrix of %s is packed right', async ([, Bytes, [least, most], zeroOf]) => {
  const { graph, between, output } = drawing(2);
  const type = Bytes === Int8Array ? 'int8' : 'uint8';
  const grid = [graph.constant(new Float32Array([1 / 64]), []), graph.constant(new Uint8Array([120]), [], 'uint8')];
  const x = graph.op('DequantizeLinear', [
    graph.op('QuantizeLinear', [graph.input('x', ['n', DEPTH]), ...grid]),
    ...grid,
  ]);
  const weights = [
    graph.constant(
      new Bytes(DEPTH * OUTPUTS).map(() => between(least, most)),
      [DEPTH, OUTPUTS],
      type,
    ),
    graph.constant(
      new Float32Array(OUTPUTS).map((_, channel) => 2 ** -(6 + (channel % 3))),
      [OUTPUTS],
    ),
    graph.constant(
      new Bytes(OUTPUTS).map((_, channel) => zeroOf(channel)),
      [OUTPUTS],
      type,
    ),
  ];
  output('y', graph.op('MatMul', [x, graph.op('DequantizeLinear', weights, { axis: 1 })]), 2);
  const network = { program: graph.finish(), x: noise(2, [3, DEPTH]) };
  for (const target of Object.values(TARGETS)) await expectAgreement(engineFor(target), network, 1e-6);
});

test('an expendable file is emptied, and nothing that a run needs goes with it', async () => {
  const { graph, constant, output } = drawing(3);
  const [tied, pads] = [constant([8, 8, 3, 3]), { pads: [1, 1, 1, 1] }];
  let value = graph.op('Conv', [graph.input('x', [1, 8, 12, 12]), tied, constant([8])], pads);
  value = graph.op('PRelu', [
    graph.op('Conv', [value, constant([8, 1, 3, 3]), constant([8])], { group: 8 }),
    constant([8, 1, 1]),
  ]);
  value = graph.op('MatMul', [graph.op('Flatten', [graph.op('Conv', [value, tied], pads)]), constant([800, 130])]);
  output('y', graph.op('Gather', [graph.op('Add', [value, constant([2, 130])]), graph.integers([1, 0, 1])]), 2);
  const program = graph.finish();
  const { length } = program.bytes;
  const expendable = new ArrayBuffer(length, { maxByteLength: length });
  const bytes = new Uint8Array(expendable, 0, length);
  bytes.set(program.bytes);
  const { runnable } = await readOnnx({ bytes }, {});
  const engine = { open: () => engineFor(TARGETS.relaxed).open({ ...runnable, expendable }) };
  await expectAgreement(engine, { program, x: noise(3, [1, 8, 12, 12]) }, 1e-5);
  expect(expendable.byteLength).toBe(0);
});
