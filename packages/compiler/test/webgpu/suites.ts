// What the back end must pass, in Node and in Chromium. `engineFor` gives an engine for a form and a kind of device.
import assert from 'node:assert/strict';
import { claimedCases, compare, failuresOf } from '../../../../test/oracles/onnx/cases';
import { CANCELLING, isKept } from '../../../../test/oracles/onnx/left-out';
import { runCompiled } from '../../../../test/oracles/onnx/run';
import { isLayer } from '../../src/program/kernels';
import { schedule } from '../../src/schedule/schedule';
import { STYLES } from '../../src/webgpu/plan/tilings';
import { noise } from '../drawing';
import { randomBranches } from '../random-branches';
import { randomNetwork } from '../random-float';
import { randomQuantised } from '../random-int8';
import { randomMixed } from '../random-mixed';
import { randomTransformer } from '../random-transformer';
import { randomViews } from '../random-views';
import { expectAgreement } from '../support';

function broadcasting(seed) {
  const { program, channels, fits, broadcasts } = randomBranches(seed);
  const sizes = [2, 3, 4, 7, 8, 14].flatMap((height) => [2, 3, 7, 8, 14].map((width) => [height, width])).filter(fits);
  return sizes.length > 0
    ? { program, x: noise(seed, [2, channels, ...(sizes.find(broadcasts) ?? sizes[0])]) }
    : broadcasting(seed + 1);
}

/** The generators of the WASM back end's tests, with their tolerances. */
export const RANDOM = {
  'float networks': [randomNetwork, 5e-5],
  'int8 networks': [(seed) => randomQuantised(seed, 128), 0],
  'shuffles and resamplings': [randomViews, 1e-4],
  'branches that broadcast': [broadcasting, 5e-5],
  'graphs with reference operators': [randomMixed, 5e-5],
  transformers: [randomTransformer, 2e-4],
};

/** The seeds take the styles in turn. Every third has neither subgroups nor float16. */
export async function checkRandom(engineFor, name, seeds) {
  const [[draw, tolerance], styles] = [RANDOM[name], Object.keys(STYLES)];
  for (const [index, seed] of seeds.entries()) {
    const engine = await engineFor({ style: styles[index % styles.length], isHalf: false }, index % 3 === 2);
    await expectAgreement(engine, draw(seed), tolerance, `seed ${seed}`);
  }
}

const ON_CPU = 'on the CPU';

/** The test's own graph has two imports, a pool and a copy at most. With no more, only reference operators are tried. */
const ifKernelsRun = (engine) => ({
  async open(model) {
    const layers = (await schedule(model)).kernels.filter(isLayer);
    const isOwn = (layer) =>
      layer.epilogue.length === 0 && (layer.kind === 'import' || String(layer.window?.size) === '1,1');
    if (layers.filter((layer) => !isOwn(layer)).length < 2) throw new Error(ON_CPU);
    return engine.open(model);
  },
});

/** ONNX's backend tests, where a kernel does the work. Gives the failures, and how many ran. */
export async function checkOperators(engineFor, every = 1) {
  const kept = (await claimedCases()).filter(isKept);
  const [cases, engine] = [kept.filter((_, index) => index % every === 0), ifKernelsRun(await engineFor())];
  const outcomes = await failuresOf(cases, async (each, index) => {
    const atol = CANCELLING.names.includes(each.name) ? CANCELLING.atol : each.atol;
    compare(await runCompiled(each, engine, index % 2 ? 'nhwc' : 'nchw'), { ...each, atol });
  });
  const failures = Object.entries(outcomes).filter(([, message]) => message !== ON_CPU);
  const count = cases.length - Object.keys(outcomes).length + failures.length;
  assert.deepEqual(Object.fromEntries(failures), {});
  assert.ok(count > 300 / every, `only ${count} cases ran`);
}
