import * as native from 'onnxruntime-node';
import * as web from 'onnxruntime-web';
import { describe, expect, test } from 'vitest';
import { onnxEngine } from '../../engines/src/onnx/engine';
import { CASES, graphOf, wrongOf } from './cases';
import { noise } from './drawing';
import { randomQuantised } from './random-int8';
import { engineFor, expectAgreement, seeds, TARGETS } from './support';

web.env.wasm.numThreads = 1;
const RUNTIMES = {
  'onnxruntime-node': onnxEngine(native, { intraOpNumThreads: 1 }),
  'onnxruntime-web': onnxEngine(web, { executionProviders: ['wasm'] }),
};
const COMPILERS = { 'plain SIMD': engineFor(TARGETS.plain), 'relaxed SIMD': engineFor(TARGETS.relaxed, 2) };

describe.each(Object.entries({ ...COMPILERS, ...RUNTIMES }))('on %s', (form, engine) => {
  test.each(Object.keys(CASES))('%s', { timeout: 120_000 }, async (name) => {
    const { program, x, y, orElse } = CASES[name]();
    const session = await engine.open(program);
    const { y: found } = await session.run({ x }, ['y']).finally(session.dispose);
    expect(found.shape).toEqual(y.shape);
    expect(wrongOf(found.data, y.data, form in RUNTIMES ? orElse : [])).toEqual([]);
  });
});

test("ONNX Runtime's optimiser changes no bit of a random int8 network", { timeout: 600_000 }, async () => {
  for (const seed of seeds(6, 0))
    await expectAgreement(RUNTIMES['onnxruntime-node'], randomQuantised(seed, 128), 0, `seed ${seed}`);
});

test.for([
  ['Add', ({ op }, x, other) => op('Add', [x, other])],
  ['Add, the other way round', ({ op }, x, other) => op('Add', [other, x])],
  ['Add of flattened maps', ({ op }, x, other) => op('Add', [op('Flatten', [x]), op('Flatten', [other])])],
  ['Concat', ({ op }, x, other) => op('Concat', [x, other], { axis: 1 })],
])('M2 a 3×3 map and a 2×2 one are a mismatch in %s', async ([, join]) => {
  const program = graphOf(1, (tools, x) => {
    const scales = tools.weights([4], [1, 1, 2, 2]);
    return join(tools, x, tools.op('Resize', [tools.pool('MaxPool', x, 2), '', scales]));
  });
  const session = await COMPILERS['relaxed SIMD'].open(program);
  await session.run({ x: noise(1, [1, 1, 4, 4]) }, ['y']);
  await expect(session.run({ x: noise(1, [1, 1, 3, 3]) }, ['y'])).rejects.toMatchObject({ code: 'tensor-mismatch' });
});
