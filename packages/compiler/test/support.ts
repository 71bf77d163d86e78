import assert from 'node:assert/strict';
import { setFlagsFromString } from 'node:v8';
import * as ort from 'onnxruntime-node';
import { lacking } from '../../../test/support/paths';
import { compiledEngine } from '../../engines/src/compiled/engine';
import { onnxEngine } from '../../engines/src/onnx/engine';
import { i32x4, int, unsigned } from '../src/wasm/assembler/code';
import { hasRelaxedSimd, targetOf } from '../src/wasm/emit/target';
import { errorOf } from './drawing';

// Node 20 has relaxed SIMD only behind a flag.
if (!hasRelaxedSimd()) setFlagsFromString('--experimental-wasm-relaxed-simd');

export const TARGETS = { plain: targetOf(false), relaxed: targetOf(true) };

/** What another processor's relaxed dot product does, spelt out in plain SIMD. */
export function imitated(activations) {
  const shift = (opcode, value) => [value, int(8), 0xfd, unsigned(opcode)];
  const [LEFT, RIGHT, RIGHT_UNSIGNED] = [139, 140, 141];
  const product = (w, x) => i32x4.dot(shift(RIGHT, w), shift(activations === 'int8' ? RIGHT : RIGHT_UNSIGNED, x));
  const accumulate = (w, x, sums) => i32x4.add(sums, i32x4.add(product(w, x), product(shift(LEFT, w), shift(LEFT, x))));
  return { ...TARGETS.plain, dots: [{ activations, largestWeight: 128, accumulate }] };
}

/** Its own rewrites are off, so that it does just what the graph says. */
export const oracle = onnxEngine(ort, { intraOpNumThreads: 1, graphOptimizationLevel: 'disabled' });

/** For int8 in operator form, which saturates on x86 without VNNI unless the optimiser converts its weights. */
export const optimised = onnxEngine(ort, { intraOpNumThreads: 1 });

/** Seeds for a property test: so many in a quick run, and more in a slow one or with SEEDS=FACTOR. */
export function seeds(count, salt) {
  const factor = Number(process.env.SEEDS ?? (lacking('slow') ? 1 : 6));
  return Array.from({ length: count * factor }, (_, index) => index * 8 + salt + 1);
}

/** Its helpers never come, so one thread does all the tasks of a plan that was cut for several. */
export const engineFor = (target, threads = 1) =>
  compiledEngine({ threads, target, startHelper: () => ({ postMessage() {} }) });

/**
 * Holds every output to ONNX Runtime's, over memory that an earlier run has filled with other numbers. `x` is the first
 * input, and `others` are the rest by name.
 */
export async function expectAgreement(engine, { program, x, others }, tolerance, label = '') {
  const names = program.outputs.map(({ name }) => name);
  const feed = (tensor) => ({ [program.inputs[0].name]: tensor, ...others });
  const [ours, theirs] = [await engine.open(program), await oracle.open(program)];
  await ours.run(feed({ ...x, data: x.data.map(() => 1e6) }), names);
  const [found, expected] = [await ours.run(feed(x), names), await theirs.run(feed(x), names)];
  await Promise.all([ours.dispose(), theirs.dispose()]);
  for (const name of names) {
    const kindOf = ({ shape, type, data }) => ({ of: `${label} ${name}`, shape, type, array: data.constructor.name });
    assert.deepEqual(kindOf(found[name]), kindOf(expected[name]));
    const error = errorOf(found[name].data, expected[name].data);
    assert.ok(error <= tolerance, `${label} ${name} is off by ${error}, which is over ${tolerance}`);
  }
}
