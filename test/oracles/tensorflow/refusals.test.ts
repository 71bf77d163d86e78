import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readModel } from '../../../packages/formats/src/read-model';
import { isGraphDef } from '../../../packages/formats/src/tensorflow/sniff';
import { RECORDED, readCase, translate } from './cases';
import { FLOAT, graphOf, node, placeholder, shapeOf, X } from './tiny-graphs';

async function read(nodes, needs = {}, functions = []) {
  const bytes = graphOf(nodes, functions);
  return (await readModel({ address: 'graph.pb', bytes }, needs)).runnable;
}

const recorded = (name, settings) => translate({ ...readCase(join(RECORDED, name)).model, ...settings });
const namesOf = (ports) => ports.map(({ name }) => name);

test('every unknown operator is named at once, but only if an output needs it', async () => {
  const nodes = [
    X,
    node('a', 'Zeta', ['x']),
    node('b', 'Relu', ['a']),
    node('c', 'Digamma', ['b']),
    node('y', 'Relu', ['x']),
  ];
  await expect(read(nodes)).rejects.toMatchObject({ code: 'unsupported-model' });
  await expect(read(nodes)).rejects.toThrow('"Digamma", "Zeta"');
  expect(namesOf((await read(nodes, { graph: { fetches: ['y'] } })).outputs)).toEqual(['y']);
});

test.each([
  [
    '"Relu.leak", "Tanh.gain"',
    [X, node('a', 'Relu', ['x'], { leak: ['float', 1] }), node('y', 'Tanh', ['a'], { gain: ['flag', true] })],
  ],
  [
    'a variable that "count" changes',
    [X, node('count', 'AssignAddVariableOp', ['x', 'x']), node('y', 'Relu', ['x', '^count'])],
  ],
  ['neither frozen nor in a SavedModel', [X, node('w', 'VariableV2'), node('y', 'Mul', ['x', 'w'])]],
  ['depends on itself', [X, node('a', 'Add', ['x', 'b']), node('b', 'Relu', ['a']), node('y', 'Relu', ['b'])]],
  ['there is no node "w"', [X, node('y', 'Mul', ['x', 'w'])]],
  ['does not give its rank', [placeholder('x'), node('y', 'Relu', ['x'])]],
  [
    'outgrow',
    [
      X,
      node('w', 'Const', [], { value: ['tensor', { type: FLOAT, shape: shapeOf([2 ** 29, 2]), floats: [3] }] }),
      node('y', 'Mul', ['x', 'w']),
    ],
  ],
])('a graph is refused with "%s"', async (words, nodes) => {
  await expect(read(nodes)).rejects.toThrow(words);
});

test('a function that calls itself is refused', async () => {
  const header = { name: 'f', inputs: [{ name: 'in' }], outputs: [{ name: 'out' }] };
  const f = { header, nodes: [node('again', 'f', ['in'])], results: [{ name: 'out', source: 'again:out:0' }] };
  await expect(read([X, node('y', 'f', ['x'])], {}, [f])).rejects.toThrow('calls itself');
});

test('a graph may be deeper than the call stack', async () => {
  const chain = Array.from({ length: 12_000 }, (_, i) => node(`n${i + 1}`, 'Identity', [i ? `n${i}` : 'x']));
  expect(namesOf((await read([X, ...chain])).outputs)).toEqual(['n12000']);
});

test('"shapes" gives an input its rank, and a feed in the middle takes the shape that it had', async () => {
  const nodes = [placeholder('x'), node('y', 'Relu', ['x'])];
  expect((await read(nodes, { shapes: { 'x:0': [null, 3] } })).outputs[0].shape).toEqual([null, 3]);
  const middle = [X, node('a', 'Relu', ['x']), node('y', 'Tanh', ['a'])];
  const { inputs } = await read(middle, { graph: { feeds: ['a:0'] } });
  expect(inputs).toEqual([{ name: 'a:0', aliases: ['a'], type: 'float32', shape: [null, 2] }]);
});

test('several inputs take batches, unless items are paired with each other', async () => {
  const both = [X, placeholder('z', [-1, 2])];
  expect((await read([...both, node('y', 'Add', ['x', 'z'])])).batched).toBe(true);
  const paired = [
    node('pairs', 'MatMul', ['x', 'z'], { transpose_b: ['flag', true] }),
    node('y', 'MatMul', ['pairs', 'z']),
  ];
  expect((await read([...both, ...paired])).batched).toBe(false);
});

test("a SavedModel's ports are its serving signature's, and a wrong choice lists the right ones", async () => {
  const { inputs, outputs } = await recorded('signatures', { graph: undefined });
  expect([namesOf(inputs), namesOf(outputs)]).toEqual([['ids'], ['ids_output']]);
  expect(outputs[0].aliases).toContain('ids');
  const remedyFor = (name, graph) => recorded(name, { graph }).catch(({ code, remedy }) => `${code}: ${remedy}`);
  expect(await remedyFor('signatures', { signature: 'lookup' })).toMatch(/^invalid-config.*"look_up"/);
  expect(await remedyFor('signatures', { tags: ['train'] })).toMatch(/^invalid-config.*"serve"/);
  expect(await remedyFor('tf1-bert', { fetches: ['loss/softmax'] })).toMatch(/^invalid-config.*"loss\/Softmax"/);
});

test("a graph that a dataset feeds takes the iterator's tensors as inputs", async () => {
  const { inputs, outputs } = await recorded('tf1-bert', { graph: undefined });
  expect([namesOf(inputs), namesOf(outputs)]).toEqual([
    ['IteratorGetNext', 'IteratorGetNext:1', 'IteratorGetNext:4'],
    ['loss/Softmax'],
  ]);
});

test('weights that do not match their index are refused', async () => {
  const { model } = readCase(join(RECORDED, 'keras3-cnn'));
  const changed = (work) => translate(model, (bytes, name) => (name.includes('.data-') ? work(bytes) : bytes));
  await expect(changed((bytes) => bytes.map((byte) => byte ^ 1))).rejects.toThrow('does not match its checksum');
  await expect(changed((bytes) => bytes.subarray(0, 9))).rejects.toThrow('it ends before');
});

test('text that starts with a line break is not taken for a graph', () => {
  for (const text of ['\n{\n  "modelTopology": {}, "and more": "to fill thirty-two bytes"}', '\n[\n\t{}]', '\n\n<net>'])
    expect(isGraphDef(new TextEncoder().encode(text))).toBe(false);
});

test('a variable that a run changes is refused only if an output reads it', async () => {
  await expect(recorded('signatures', { graph: { signature: 'counting' } })).rejects.toThrow('changes at each run');
  const { outputs } = await recorded('signatures', { graph: { signature: 'counting', fetches: ['same'] } });
  expect(namesOf(outputs)).toEqual(['same']);
});
