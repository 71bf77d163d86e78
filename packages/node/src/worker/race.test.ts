import { expect, test, vi } from 'vitest';
import { GraphBuilder } from '../../../../test/support/graph-builder';
import { hasRelaxedSimd, targetOf } from '../../../compiler/src/wasm/emit/target';
import { openOnBest } from '../../../engines/src/choose';
import { nodeCandidates } from './engines';
import { thisMachine } from './gpus';
import { compilerMayWin, nativeLanes, race } from './race';

vi.mock('../../../compiler/src/wasm/emit/target', { spy: true });

const machine = (arch, flags) => ({
  ...{ ...thisMachine, platform: 'linux', arch, exists: () => false, list: () => [] },
  read: (path) => (path === '/proc/cpuinfo' && flags ? `processor : 0\nflags\t\t: ${flags}\nbugs : avx2` : ''),
});

test('native vectors have 4 floats on Arm, and on x86 as many as its flags say', () => {
  const x86 = ['sse4_2 avx', 'avx avx2 fma', undefined, 'avx2 avx512f'].map((flags) => machine('x64', flags));
  expect([machine('arm64'), ...x86].map(nativeLanes)).toEqual([4, 4, 8, 8, 16]);
});

test('with AVX2, only a model in integers is raced, and only if V8 has VNNI', () => {
  const [avx2, avx512, ranges] = [machine('x64', 'avx2'), machine('x64', 'avx2 avx512f'), { x: [0, 1] }];
  const mayWin = (largestWeight) => {
    vi.mocked(targetOf).mockReturnValue({ dots: [{ activations: 'uint8', largestWeight }] });
    return [compilerMayWin({ ranges }, avx2), compilerMayWin({}, avx2), compilerMayWin({ ranges }, avx512)];
  };
  const answers = [mayWin(128), mayWin(64)];
  vi.mocked(targetOf).mockReset();
  expect(answers).toEqual([
    [true, false, false],
    [false, false, false],
  ]);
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

test('on narrow vectors, auto races any model that is neither quick, slow nor large', async (context) => {
  let [now, takes] = [0, 10];
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += takes));
  context.onTestFinished(() => clock.mockRestore());
  const graph = new GraphBuilder();
  const weights = graph.constant(new Float32Array(64).fill(0.5), [8, 8, 1, 1]);
  graph.output('y', graph.op('Conv', [graph.input('x', [1, 8, 4, 4]), weights]), [1, 8, 4, 4]);
  async function isRaced(on, request, more) {
    const candidates = nodeCandidates((work) => work(), on)('onnx', { threads: 1, compile: true, ...request });
    const { session, backend } = await openOnBest({ ...graph.finish(), ...more }, candidates);
    await session.dispose();
    return backend.reason.includes('ms compiled');
  }
  const [arm, wide, ranges] = [machine('arm64'), machine('x64', 'avx2 avx512f'), { x: [0, 1] }];
  expect(await isRaced(arm, { backend: 'auto' }, { ranges })).toBe(true);
  expect(await isRaced(arm, { backend: 'auto' })).toBe(true);
  expect(await isRaced(arm, { backend: 'auto' }, { expendable: new ArrayBuffer() })).toBe(false);
  expect(await isRaced(arm, { backend: 'cpu' }, { ranges })).toBe(false);
  expect(await isRaced(arm, { backend: 'auto', compile: false }, { ranges })).toBe(false);
  expect(await isRaced(wide, { backend: 'auto' }, { ranges })).toBe(false);
  for (takes of [1, 500]) expect(await isRaced(arm, { backend: 'auto' })).toBe(false);
  expect(hasRelaxedSimd()).toBe(true);
});
