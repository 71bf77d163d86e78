import { setFlagsFromString } from 'node:v8';
import * as ort from 'onnxruntime-node';
import { expect } from 'vitest';
import { sizeOf } from '../../packages/core/src/index';
import { compiledEngine } from '../../packages/engines/src/compiled/engine';
import { hasRelaxedSimd, targetOf } from '../../packages/engines/src/compiled/wasm/target';
import { onnxEngine } from '../../packages/engines/src/onnx/engine';
import { GraphBuilder } from '../../packages/formats/src/onnx/graph-builder';
import { lacking } from '../support/paths';
import { seeded, uniform } from '../support/random';

// Node 20 has relaxed SIMD only behind a flag.
if (!hasRelaxedSimd()) setFlagsFromString('--experimental-wasm-relaxed-simd');

export const TARGETS = { plain: targetOf(false), relaxed: targetOf(true) };

/** Its own rewrites are off, so that it does just what the graph says. */
export const oracle = onnxEngine(ort, { intraOpNumThreads: 1, graphOptimizationLevel: 'disabled' });

/** Seeds for a property test: so many in a quick run, and more in a slow one or with SEEDS=FACTOR. */
export function seeds(count, salt) {
  const factor = Number(process.env.SEEDS ?? (lacking('slow') ? 1 : 6));
  return Array.from({ length: count * factor }, (_, index) => index * 8 + salt + 1);
}

/** Its helpers never come, so one thread does all the tasks of a plan that was cut for several. */
export const engineFor = (target, threads = 1) =>
  compiledEngine({ threads, target, startHelper: () => ({ postMessage() {} }) });

export const noise = (seed, shape, least = -2, most = 2) => ({
  type: 'float32',
  shape,
  data: uniform(seeded(seed), sizeOf(shape), least, most),
});

/** The tools that every generator of graphs uses. */
export function drawing(seed) {
  const random = seeded(seed);
  const between = (least, most) => least + Math.floor(random() * (most - least + 1));
  const graph = new GraphBuilder();
  return {
    graph,
    random,
    between,
    pick: (choices) => choices[between(0, choices.length - 1)],
    constant: (shape, least = -1, most = 1) => graph.constant(uniform(random, sizeOf(shape), least, most), shape),
    /** Declares an output whose dimensions after the first are free. */
    output: (name, value, rank) =>
      graph.output(
        name,
        value,
        Array.from({ length: rank }, (_, axis) => `${name}${axis}`),
      ),
  };
}

/** The largest difference, as a share of the largest expected value or of 1. */
export function errorOf(found, expected) {
  let [scale, worst] = [1, 0];
  for (const [index, value] of expected.entries()) {
    scale = Math.max(scale, Math.abs(value));
    worst = Math.max(worst, Math.abs(value - found[index]));
  }
  return worst / scale;
}

/** Holds every output to ONNX Runtime's, over memory that an earlier run has filled with NaN. */
export async function expectAgreement(engine, { program, x }, tolerance, label = '') {
  const names = program.outputs.map(({ name }) => name);
  const feed = (tensor) => ({ [program.inputs[0].name]: tensor });
  const [ours, theirs] = [await engine.open(program), await oracle.open(program)];
  await ours.run(feed({ ...x, data: x.data.map(() => Number.NaN) }), names);
  const [found, expected] = [await ours.run(feed(x), names), await theirs.run(feed(x), names)];
  await Promise.all([ours.dispose(), theirs.dispose()]);
  for (const name of names) {
    expect(found[name].shape, `${label} ${name}`).toEqual(expected[name].shape);
    expect(found[name].data, `${label} ${name}`).toBeInstanceOf(Float32Array);
    expect(errorOf(found[name].data, expected[name].data), `${label} ${name}`).toBeLessThanOrEqual(tolerance);
  }
}
