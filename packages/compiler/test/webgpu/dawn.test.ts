import { test } from 'vitest';
import { needs } from '../../../../test/support/paths';
import { checkOperators, checkRandom, RANDOM } from './suites';
import { contextFor, gpuEngine } from './support';

const LONG = { timeout: 600_000 };
const SEEDS = Array.from({ length: 4 * Number(process.env.SEEDS ?? 1) }, (_, index) => 8 * index + 2);

async function enginesFor(context) {
  const [full, plain] = [await contextFor(context), await contextFor(context, { isPlain: true })];
  return (form, isPlain) => gpuEngine(isPlain ? plain : full, form);
}

test.for(Object.keys(RANDOM))('random %s agree with ONNX Runtime', LONG, async (name, context) =>
  checkRandom(await enginesFor(context), name, SEEDS),
);

test("ONNX's operator tests pass", LONG, async (context) => {
  needs(context, 'python');
  await checkOperators(await enginesFor(context));
});
