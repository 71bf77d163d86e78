import { expect, test, vi } from 'vitest';
import { floats, runStep } from '../../../test/oracles/vision/tools';
import { runModel } from './model-run';

const [one, two] = [floats([1], [1]), floats([1], [2])];

/** Each output is a tensor that holds its own name. */
function modelOf(inputs, outputs) {
  const ports = (names) => names.map((name) => ({ name, type: 'float32', shape: [null, 4, null] }));
  const run = vi.fn(async (_, names = outputs) => Object.fromEntries(names.map((name) => [name, named(name)])));
  return { name: 'net', inputs: ports(inputs), outputs: ports(outputs), run };
}
const named = (name) => ({ type: 'string', shape: [1], data: [name] });
const run = (model, inputs, wanted?, outputs?) =>
  runStep(runModel, inputs, { model: 'net', outputs }, { model }, wanted);

test('ports go by name, and outputs that nothing reads are not fetched', async () => {
  const model = modelOf(['a', 'b'], ['x', 'y']);
  expect(await run(model, { b: two, a: one }, ['y'])).toEqual({ y: named('y') });
  expect(model.run).toHaveBeenCalledWith({ a: one, b: two }, ['y']);
  expect(await run(model, { a: one, b: two })).toEqual({ x: named('x'), y: named('y') });
});

test('"input" and "output" stand for the only port', async () => {
  const model = modelOf(['data'], ['fc1']);
  expect(await run(model, { input: one }, ['output', 'fc1'])).toEqual({ output: named('fc1'), fc1: named('fc1') });
  expect(model.run).toHaveBeenCalledWith({ data: one }, ['fc1']);
});

test('aliases rename outputs, even crosswise', async () => {
  const model = modelOf(['a'], ['x', 'y', 'valueOf']);
  expect(await run(model, { a: one }, 'all', { x: 'y', y: 'x' })).toEqual({ x: named('y'), y: named('x') });
  expect(await run(model, { a: one }, ['valueOf'], { z: 'x' })).toEqual({ valueOf: named('valueOf') });
});

test.for([
  [['pixels'], { pixel: one }, 'all', 'no input "pixel". Did you mean "pixels"?'],
  [['a', 'b'], { input: one }, 'all', 'no input "input". The inputs are "a", "b".'],
  [['a', 'b'], { a: one }, 'all', `Nothing is connected to the model's input "b"`],
  [['a'], { a: one, input: two }, 'all', '"a", "input" are the same input'],
  [['a'], { a: one }, ['output'], 'no output "output". The outputs are "x", "y".'],
])('a wrong binding is refused at load (%#)', async ([ports, inputs, wanted, message]) => {
  const model = modelOf(ports, ['x', 'y']);
  await expect(run(model, inputs, wanted)).rejects.toThrow(message);
  expect(model.run).not.toHaveBeenCalled();
});

test("an output's free first dimension is the input's batch", async () => {
  const models = { model: modelOf(['a'], ['x']) };
  const state = await runModel.load({ options: {}, models, wiring: { inputs: ['a'], outputs: 'all' } });
  expect(runModel.shapes({ a: { shape: [3, 4, 5] } }, state)).toEqual({ x: { type: 'float32', shape: [3, 4, null] } });
});
