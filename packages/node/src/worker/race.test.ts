import { expect, test, vi } from 'vitest';
import { GraphBuilder } from '../../../../test/support/graph-builder';
import { openOnBest } from '../../../engines/src/choose';
import { nodeCandidates } from './engines';
import { thisMachine } from './gpus';
import { hasNarrowVectors, race } from './race';

const machine = (arch, flags) => ({
  ...{ ...thisMachine, platform: 'linux', arch, exists: () => false, list: () => [] },
  read: (path) => (path === '/proc/cpuinfo' && flags ? `processor : 0\nflags\t\t: ${flags}\nbugs : avx2` : ''),
});

test('vectors are narrow on Arm, and on x86 that is known to lack AVX2', () => {
  const machines = [machine('arm64'), machine('x64', 'sse4_2 avx'), machine('x64', 'avx avx2 fma'), machine('x64')];
  expect(machines.map(hasNarrowVectors)).toEqual([true, true, false, false]);
});

test.for([
  [7, 'compiled'],
  [9, 'native'],
  [20, 'native'],
  [undefined, 'native'],
])('against 10 ms natively, %s ms compiled gives the model to the %s engine', async ([ms, winner], context) => {
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  context.onTestFinished(() => clock.mockRestore());
  const disposed = [];
  const opened = (engine, takes) => ({
    backend: { engine, reason: '' },
    session: {
      ...{ inputs: [], outputs: [], dispose: async () => disposed.push(engine) },
      async run() {
        if (!takes) throw new Error('It failed.');
        now += takes;
      },
    },
  });
  const { backend } = await race(opened('native', 10), async () => opened('compiled', ms));
  expect([backend.engine, disposed]).toEqual([winner, [winner === 'native' ? 'compiled' : 'native']]);
});

test('only auto races, on narrow vectors, for a model that the compiler runs in integers', async () => {
  const graph = new GraphBuilder();
  const weights = graph.constant(new Float32Array(64).fill(0.5), [8, 8, 1, 1]);
  graph.output('y', graph.op('Conv', [graph.input('x', [1, 8, 4, 4]), weights]), [1, 8, 4, 4]);
  async function isRaced(on, request, ranges) {
    const candidates = nodeCandidates((work) => work(), on)('onnx', { threads: 1, compile: true, ...request });
    const { session, backend } = await openOnBest({ ...graph.finish(), ranges }, candidates);
    await session.dispose();
    return backend.reason.includes('ms compiled');
  }
  const [arm, wide, ranges] = [machine('arm64'), machine('x64', 'avx2'), { x: [0, 1] }];
  expect(await isRaced(arm, { backend: 'auto' }, ranges)).toBe(true);
  expect(await isRaced(arm, { backend: 'auto' })).toBe(false);
  expect(await isRaced(arm, { backend: 'cpu' }, ranges)).toBe(false);
  expect(await isRaced(arm, { backend: 'auto', compile: false }, ranges)).toBe(false);
  expect(await isRaced(wide, { backend: 'auto' }, ranges)).toBe(false);
  expect((await import('../../../compiler/src/wasm/emit/target')).hasRelaxedSimd()).toBe(true);
});
