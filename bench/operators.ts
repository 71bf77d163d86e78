// Times the reference operators on what text models and detectors leave to them, by CPU time:
// node scripts/run-typescript.js bench/operators.ts
import { sizeOf } from '@inferloom/core';
import { evaluate } from '@inferloom/graph/ops/operator';
import { OPERATORS } from '@inferloom/graph/ops/table';
import { allocateNumbers } from '@inferloom/graph/tensor/cast';
import { contiguous } from '@inferloom/graph/tensor/move';
import { compact } from '@inferloom/graph/tensor/view';

const ROUNDS = 5;
const ROUND_MICROSECONDS = 30_000;

const tensor = (type, ...shape) => ({
  type,
  shape,
  data: allocateNumbers(type, sizeOf(shape)).map((_, i) => 1 + (i % 97)),
});
const floats = (...shape) => tensor('float32', ...shape);
const list = (...numbers) => ({ type: 'int64', shape: [numbers.length], data: Float64Array.from(numbers) });
const run = (op, inputs, attributes = {}) =>
  evaluate(OPERATORS[op], inputs, { attributes, opset: 17, index: 0, count: 1 });

const tokens = floats(1, 128, 384);
const mask = run('Expand', [floats(8, 1, 1, 128), list(8, 1, 128, 128)]);
const CASES = [
  ['embeddings', 'Gather', [floats(1000, 384), tensor('int64', 1, 128)]],
  ['embeddings', 'DequantizeLinear', [tensor('uint8', 1, 128, 384), floats(), tensor('uint8')]],
  ['tokens', 'Add', [tokens, tokens]],
  ['tokens by a row', 'Mul', [tokens, floats(384)]],
  ['tokens by a column', 'Div', [tokens, floats(1, 128, 1)]],
  ['a mask', 'Sub', [floats(), mask]],
  ['a mask', 'Cast', [mask], { to: 9 }],
  ['boxes', 'Concat', [floats(1, 8400, 2), floats(1, 8400, 2)], { axis: 2 }],
  ['boxes by strides', 'Mul', [floats(1, 8400, 2), floats(8400, 1)]],
  ['scores', 'Transpose', [floats(1, 84, 8400)], { perm: [0, 2, 1] }],
  ['scores', 'Sigmoid', [floats(1, 8, 8400)]],
  ['a shape', 'Gather', [list(1, 128, 384), list(1)]],
  ['a shape', 'Unsqueeze', [tensor('int64'), list(0)]],
  ['a shape', 'Concat', [list(1), list(128), list(12, 32)], { axis: 0 }],
  ['a shape', 'Mul', [list(1, 128), list(2)]],
  ['a shape', 'Cast', [list(1, 128)], { to: 7 }],
  ['a shape', 'Slice', [list(1, 128, 384), list(0), list(2)]],
];

function cpuMicroseconds() {
  const { user, system } = process.cpuUsage();
  return user + system;
}

// The cases take turns, so that each runs in code that has seen all the others, as in a model.
const best = CASES.map(() => Infinity);
for (let round = 0; round < ROUNDS; round++) {
  for (const [index, [, ...node]] of CASES.entries()) {
    const start = cpuMicroseconds();
    let runs = 0;
    for (let batch = 1; cpuMicroseconds() - start < ROUND_MICROSECONDS; batch *= 2)
      for (let i = 0; i < batch; i++, runs++) contiguous(compact(run(...node)));
    best[index] = Math.min(best[index], (cpuMicroseconds() - start) / runs);
  }
}
for (const [index, [on, op]] of CASES.entries())
  console.log(`${`${op} of ${on}`.padEnd(34)}${best[index].toFixed(2).padStart(9)} µs`);
