import { describe, expect, test } from 'vitest';
import { seeded, uniform } from '../../../test/support/random';
import { joinTensors, storageOf } from '../../core/src/index';
import { tensorWriter } from '../../vision/src/pixels/to-tensor';
import { exportedBy } from '../src/program/kernels';
import { extentsAt } from '../src/program/sizes';
import { schedule } from '../src/schedule/schedule';
import { emit } from '../src/wasm/emit/emit';
import { groupStages } from '../src/wasm/plan/grouping';
import { drawing, errorOf, noise } from './drawing';
import { poisonedEngine } from './poison';
import { randomNetwork } from './random-float';
import { randomQuantised } from './random-int8';
import { engineFor, expectAgreement, imitated, seeds, TARGETS } from './support';

const LONG = { timeout: 600_000 };

/** What the compiler makes of a network, so that a test can tell that it reaches what it is meant to. */
async function chainsOf({ program, x }, target) {
  const [{ stages, program: emitted }] = await emit(await schedule(program), target, false);
  const results = exportedBy(emitted.kernels);
  const chains = groupStages(
    stages,
    results,
    extentsAt(() => ({ batch: x.shape[0], size: x.shape.slice(2) })),
    1,
  );
  return chains.map((chain) => chain.map(({ layer }) => layer));
}

describe.each(Object.entries(TARGETS))('in %s SIMD', (form, target) => {
  const salt = form === 'plain' ? 0 : 1;

  test('random float networks agree with ONNX Runtime', LONG, async () => {
    for (const seed of seeds(40, salt))
      await expectAgreement(
        poisonedEngine(target, 1 + (seed % 3), seed >> 3),
        randomNetwork(seed),
        5e-5,
        `seed ${seed}`,
      );
  });

  test('so do those whose maps are large enough to run as chains', LONG, async () => {
    let chained = 0;
    for (const seed of seeds(8, salt)) {
      const network = randomNetwork(seed, true);
      await expectAgreement(poisonedEngine(target, 1 + (seed % 3), seed >> 3), network, 5e-5, `seed ${seed}`);
      if ((await chainsOf(network, target)).some((chain) => chain.length > 1)) chained++;
    }
    expect(chained).toBeGreaterThan(2);
  });

  test.each([
    [2, [3, 90, 4, 4]],
    [2, [1, 70, 5, 5]],
    [4, [2, 33, 17, 22]],
    [4, [1, 19, 8, 7]],
  ])("Winograd's tile of %i agrees on %j", async (tile, shape) => {
    const { graph, constant, output } = drawing(tile);
    const channels = shape[1];
    const input = graph.input('x', ['batch', ...shape.slice(1)]);
    const weights = [constant([channels, channels, 3, 3], -0.1, 0.1), constant([channels])];
    output(
      'y',
      graph.op('Relu', [graph.op('Add', [graph.op('Conv', [input, ...weights], { pads: [1, 1, 1, 1] }), input])]),
      4,
    );
    const network = { program: graph.finish(), x: noise(tile, shape) };
    expect((await chainsOf(network, target)).flat()).toMatchObject([{ kind: 'import' }, { winograd: tile }]);
    await expectAgreement(poisonedEngine(target, 2), network, 2e-5);
  });
});

test.for(
  [
    ['plain SIMD', TARGETS.plain, 128, /int16/],
    ["this machine's relaxed dot product", TARGETS.relaxed, 64, /int8/],
    ['relaxed SIMD, with weights that may saturate it', TARGETS.relaxed, 128, /int/],
    ["ARM's signed dot product", imitated('int8'), 128, /^int8/],
    ["VNNI's unsigned dot product", imitated('uint8'), 128, /uint8/],
  ].map((row, salt) => [...row, salt]),
)('random int8 networks agree to the bit in %s', LONG, async ([, target, largest, stored, salt]) => {
  const layers = (await chainsOf(randomQuantised(1, largest), target)).flat();
  expect(layers.findLast(({ kind }) => kind === 'conv').input.integers.type).toMatch(stored);
  for (const [index, seed] of seeds(12, salt).entries()) {
    const network = randomQuantised(seed, largest, index % 16 === 0);
    await expectAgreement(poisonedEngine(target, 1 + (seed % 3), seed >> 3), network, 0, `seed ${seed}`);
  }
});

test('pictures give what the tensors made of them give, and are never made into tensors', async () => {
  const write = tensorWriter({
    layout: 'nchw',
    colour: 'bgr',
    mean: [100, 120, 140],
    scale: [64, 32, 128],
    type: 'float32',
  });
  const networks = seeds(20, 0)
    .flatMap((seed) => [randomNetwork(seed), randomQuantised(seed, 64)])
    .filter(({ x }) => x.shape[1] === 3);
  expect(networks.length).toBeGreaterThan(8);
  for (const [
    index,
    {
      program,
      x: { shape },
    },
  ] of networks.entries()) {
    const [batch, , height, width] = shape;
    const random = seeded(index);
    const picture = () =>
      write({ width, height, data: new Uint8ClampedArray(uniform(random, width * height * 4, 0, 255)) });
    const x = joinTensors(Array.from({ length: batch }, picture), shape);
    const session = await engineFor(TARGETS.relaxed).open(program);
    const { y } = await session.run({ x }, ['y']);
    expect(storageOf(x, 'images')).toBeDefined();
    expect(errorOf(y.data, (await session.run({ x: { ...x } }, ['y'])).y.data)).toBeLessThan(1e-5);
  }
});
