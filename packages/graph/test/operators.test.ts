// Every entry of the operator table against ONNX Runtime, on random nodes.
import { sizeOf } from '@inferloom/core';
import fc from 'fast-check';
import * as ort from 'onnxruntime-node';
import { expect, test } from 'vitest';
import { writeOnnx } from '../../formats/src/onnx/write';
import { GraphBuilder } from '../src/builder';
import { attributesOf } from '../src/nodes';
import { fold } from '../src/ops/fold';
import { canEvaluate, evaluate, infer } from '../src/ops/operator';
import { OPERATORS } from '../src/ops/table';
import { fromView, toView } from '../src/tensor/convert';
import { permute } from '../src/tensor/rearrange';
import { transposed } from '../src/tensor/view';
import { casesWith } from './operator-cases';

const RUNS = 12 * Number(process.env.SEEDS ?? 1);
const SETTINGS = { intraOpNumThreads: 1, graphOptimizationLevel: 'disabled', logSeverityLevel: 4 };

function randomFrom(generate) {
  const int = (min, max) => generate(fc.noBias, fc.integer({ min, max }));
  const shuffle = (items) => generate(fc.shuffledSubarray, items, { minLength: items.length });
  return { int, shuffle, pick: (items) => items[int(0, items.length - 1)] };
}

/** The outputs are declared without a type or a shape, so the runtime works both out itself. */
async function runInOnnxRuntime(op, inputs, attributes, count, opset) {
  const graph = new GraphBuilder();
  const names = inputs.map((input) => (input ? graph.constant(input.data, input.shape, input.type) : ''));
  const outputs = graph.opWithOutputs(op, names, attributes, count);
  const bytes = writeOnnx({ ...graph.toGraph(), opset, outputs: outputs.map((name) => ({ name })) });
  const session = await ort.InferenceSession.create(bytes, SETTINGS);
  const results = await session.run({}).finally(() => session.release());
  return outputs.map((name) => ({ type: results[name].type, shape: results[name].dims, data: results[name].data }));
}

/** The same tensor, as a view of elements that are stored in the opposite order of axes. */
function strided(tensor) {
  const order = [...tensor.shape.keys()].reverse();
  return { ...transposed(toView(permute(tensor, order)), order), type: tensor.type };
}

/** A length with its free names replaced. `undefined` for one that inference could not tell. */
function resolved(dim, lengths) {
  const factors = String(dim).split('×');
  return factors.some((each) => each[0] === '?')
    ? undefined
    : factors.reduce((product, each) => product * (lengths[each] ?? Number(each)), 1);
}

const isClose = (found, expected) =>
  Object.is(found, expected) || Math.abs(Number(found) - Number(expected)) <= 1e-5 * (1 + Math.abs(Number(expected)));

test.each(Object.keys(OPERATORS))('%s agrees with ONNX Runtime', async (op) => {
  const operator = OPERATORS[op];
  async function check(generate) {
    const random = randomFrom(generate);
    const cases = casesWith(random);
    const [inputs, attributes = {}, { outputs: count = 1, opset = 17 } = {}] = (cases[op] ?? cases.default)();
    const label = JSON.stringify({ shapes: inputs.map((input) => input?.shape), attributes, opset });
    const views = inputs.map((input) => input && random.pick([toView, strided])(input));
    // The first input again, with some lengths free and no elements. ConstantOfShape needs its length, which is the rank.
    const lengths = Object.fromEntries(inputs[0].shape.map((length, axis) => [`d${axis}`, length]));
    const shape = Object.entries(lengths).map((either) => (op === 'ConstantOfShape' ? either[1] : random.pick(either)));
    const free = views.with(0, { type: inputs[0].type, shape });

    for (const [index, expected] of (await runInOnnxRuntime(op, inputs, attributes, count, opset)).entries()) {
      const call = { attributes: attributesOf({ attributes }), opset, index, count };
      const inferred = infer(operator, views, call);
      const orExpected = (dim, axis) => resolved(dim, lengths) ?? expected.shape[axis];
      const isDataDependent = /^(Compress|NonZero|NonMaxSuppression)$/.test(op);
      expect(inferred.type, label).toBe(expected.type);
      expect(isDataDependent ? inferred.shape.map(orExpected) : inferred.shape, label).toEqual(expected.shape);
      expect(infer(operator, free, call).shape.map(orExpected), `${label} as [${shape}]`).toEqual(expected.shape);
      if (!canEvaluate(operator, call)) continue;
      const { shape: found, data } = fromView(evaluate(operator, views, call));
      expect([found, data.length], label).toEqual([expected.shape, expected.data.length]);
      const wrong = [...data].findIndex((element, i) => !isClose(element, expected.data[i]));
      expect(wrong, `${label}: ${data[wrong]} for ${expected.data[wrong]}`).toBe(-1);
    }
  }
  await fc.assert(fc.asyncProperty(fc.gen(), check), { seed: 17, numRuns: RUNS, endOnFailure: true });
});

const CALL = { attributes: {}, opset: 17, index: 0, count: 1 };
const shapeValue = (...data) => ({ type: 'int64', shape: [data.length], data });
const constant = (...numbers) => ({ ...shapeValue(...numbers), data: Float64Array.from(numbers) });
const floats = (...shape) => ({ type: 'float32', shape });

const shaped = (...shape) => ({ ...floats(...shape), data: new Float32Array(sizeOf(shape)) });

test('free lengths keep their names, and cancel in a reshape', () => {
  const shapeOf = (op, inputs, attributes = {}) => infer(OPERATORS[op], inputs, { ...CALL, attributes }).shape;
  expect(shapeOf('Reshape', [floats('n', 8, 2), constant(-1, 16)])).toEqual(['n', 16]);
  expect(shapeOf('Reshape', [floats('n', 3, 'w', 'h'), shapeValue('n', 'h', -1)])).toEqual(['n', 'h', '3×w']);
  expect(shapeOf('Flatten', [floats('n', 3, 'w', 'h')])).toEqual(['n', '3×h×w']);
  expect(shapeOf('Add', [floats('n', 1, 'w'), floats('h', 'w')])).toEqual(['n', 'h', 'w']);
  const sameSize = shapeOf('Conv', [floats('n', 2, 'h', 'w'), floats(5, 2, 3, 3)], { pads: [1, 1, 1, 1] });
  expect(sameSize).toEqual(['n', 5, 'h', 'w']);
});

test('folding follows the elements of a shape that is partly free', () => {
  function folded(op, inputs, attributes = {}) {
    const call = { ...CALL, attributes };
    const data = fold(op, OPERATORS[op], inputs, call, infer(OPERATORS[op], inputs, call));
    return data && Array.from(data);
  }
  const unknown = expect.stringMatching(/^\?/);
  expect(folded('Shape', [floats('n', 3)])).toEqual(['n', 3]);
  expect(folded('Gather', [shapeValue('n', 3), constant(1, 0)])).toEqual([3, 'n']);
  expect(folded('Concat', [{ type: 'int64', shape: [1] }, constant(4)], { axis: 0 })).toEqual([unknown, 4]);
  expect(folded('Mul', [shapeValue('n', 3), constant(2)])).toEqual(['2×n', 6]);
  expect(folded('Div', [shapeValue('4×n', 'n', 7), constant(2)])).toEqual(['2×n', unknown, 3]);
  expect(folded('ReduceProd', [shapeValue('n', 3, 2)])).toEqual(['6×n']);
  expect(folded('Expand', [constant(1), constant(2 ** 12, 2 ** 12)])).toBeUndefined();
});

test.each([
  ['a vast window', 'MaxPool', [shaped(1, 1, 2)], { kernel_shape: [2 ** 21], pads: [2 ** 21, 2 ** 21] }],
  ['many operands', 'Einsum', Array(8).fill(shaped(32)), { equation: 'a,b,c,d,e,f,g,h->' }],
  ['a large result', 'Tile', [shaped(2), constant(2 ** 28)], {}],
  ['a large input', 'CumSum', [shaped(33), constant(0)], {}],
])('a node with %s is not folded', (_, op, inputs, attributes) => {
  const call = { ...CALL, attributes };
  expect(fold(op, OPERATORS[op], inputs, call, infer(OPERATORS[op], inputs, call))).toBeUndefined();
});

test('an empty result is folded without a walk along its other axes', () => {
  const empty = shaped(0, 2 ** 30);
  expect(fold('Trilu', OPERATORS.Trilu, [empty], CALL, empty)).toHaveLength(0);
});

test('a shape input of free length, or with unknown elements, still gives the rank', () => {
  const shapeOf = (op, inputs) => infer(OPERATORS[op], inputs, CALL).shape;
  const [unknown, anyList] = [expect.stringMatching(/^\?/), { type: 'int64', shape: ['k'] }];
  expect(shapeOf('Resize', [floats('n', 3), undefined, undefined, anyList])).toEqual([unknown, unknown]);
  expect(shapeOf('Resize', [floats('n', 3), undefined, undefined, shapeValue('n', 6)])).toEqual(['n', 6]);
  expect(shapeOf('Pad', [floats('n', 3, 4), shapeValue(0, 1, 'p', 0, 1, 0)])).toEqual(['n', 5, unknown]);
  expect(shapeOf('ReduceSum', [floats(1, 3), anyList])).toEqual([1, unknown]);
});

test('arithmetic on an expanded tensor computes only its distinct elements', () => {
  const mask = evaluate(OPERATORS.Expand, [{ ...constant(1, 0, 1), shape: [1, 3] }, constant(2, 3)], CALL);
  const inverse = evaluate(OPERATORS.Sub, [constant(1), mask], CALL);
  expect([inverse.data.length, [...fromView(inverse).data]]).toEqual([3, [0n, 1n, 0n, 0n, 1n, 0n]]);
});

test.each(['GatherElements', 'GatherND'])('%s rejects an index that is out of range', (op) => {
  const indices = { ...constant(2), shape: [1, 1] };
  expect(() => evaluate(OPERATORS[op], [shaped(2, 1), indices], CALL)).toThrow('an index is outside');
});

test.each([
  ['Add', [floats(2, 3), floats(2)], {}, 'do not broadcast'],
  ['Reshape', [floats(2, 3), constant(-1, 4)], {}, 'cannot take the shape'],
  ['Reshape', [floats(2, 3), constant(-2, -3)], {}, 'cannot take the shape'],
  ['Concat', [floats(2, 3), floats(3, 3)], { axis: 1 }, 'differ in size'],
  ['Gather', [floats(2, 3), constant(2)], {}, 'an index is outside'],
  ['Transpose', [floats(2, 3)], { perm: [1, 1] }, 'is no order'],
  ['Split', [floats(4), constant(3)], {}, 'does not add up'],
  ['MatMul', [floats(2, 3), floats(2, 3)], {}, 'cannot be multiplied'],
  ['Conv', [floats(1, 3, 2, 2), floats(1, 3, 3, 3)], {}, 'is larger than'],
])('%s rejects inputs that do not fit', (op, inputs, attributes, reason) => {
  expect(() => infer(OPERATORS[op], inputs, { ...CALL, attributes })).toThrow(reason);
});
