// The random graphs of the WASM back end, on WebGPU through Dawn. The seeds take the styles of tile in turn.
import { test } from 'vitest';
import { STYLES } from '../../src/webgpu/plan/tilings';
import { randomBranches } from '../random-branches';
import { randomNetwork } from '../random-float';
import { randomQuantised } from '../random-int8';
import { randomMixed } from '../random-mixed';
import { randomTransformer } from '../random-transformer';
import { randomViews } from '../random-views';
import { expectAgreement, seeds } from '../support';
import { contextFor, gpuEngine } from './support';

const styles = Object.keys(STYLES);

test.for([
  ['float networks', randomNetwork, 5e-5],
  ['int8 networks', (seed) => randomQuantised(seed, 128), 0],
  ['shuffles and resamplings', randomViews, 1e-4],
  ['branches', randomBranches, 1e-4],
  ['graphs with reference operators', randomMixed, 5e-5],
  ['transformers', randomTransformer, 2e-4],
])('random %s agree with ONNX Runtime', { timeout: 600_000 }, async ([, draw, tolerance], context) => {
  const devices = [await contextFor(context), await contextFor(context, { isPlain: true })];
  for (const [index, seed] of seeds(2, 5).entries()) {
    const form = { style: styles[index % styles.length], isHalf: false };
    await expectAgreement(gpuEngine(devices[index % 3 ? 0 : 1], form), draw(seed), tolerance, `seed ${seed}`);
  }
});
