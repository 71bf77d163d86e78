import { expect, test } from 'vitest';
import { measure } from '../gpu/measure';
import { errorOf, race } from '../gpu/race';
import { reportOf } from '../gpu/report';

const CARD = { name: 'Card 9000', isSoftware: false, hasHalves: false };
const TIMES = { medianMs: 12.34, p90Ms: 56.78, startMs: 910 };
const giving = (...y) => ({ outputs: { y }, times: TIMES });

/** Each way answers as it is told to. */
async function raceOf(adapter, answers) {
  const ways = Object.keys(answers).map((name) => ({ name, mostError: 0.01 }));
  const [rows, budgets] = [[], []];
  const run = async ({ way, budget }) => {
    budgets.push(budget);
    return answers[way];
  };
  for await (const row of race([{ name: 'net', ways }], adapter, run)) rows.push(row);
  const report = reportOf(adapter, rows, ['inferloom']);
  return { budgets, report, lines: report.match(/^\| net .*/gm) };
}

test('a GPU gets times for its right results only, and a failure costs one row', async () => {
  const { report, lines } = await raceOf(CARD, {
    wasm: giving(3, 4),
    wrong: giving(3, 4.5),
    crash: { failure: 'Its process\nended.' },
    near: giving(3, 4.01),
  });
  expect(report).toContain('Adapter: Card 9000, without float16');
  expect(lines).toEqual([
    '| net | wasm |  | reference | 12.34 | 56.78 | 910 |',
    '| net | wrong |  | FAILED (1.0e-1): More than 0.01 from the reference. |  |  |  |',
    '| net | crash |  | FAILED: Its process ended. |  |  |  |',
    '| net | near |  | right (2.0e-3) | 12.34 | 56.78 | 910 |',
  ]);
});

test("ours is compared with the peer's best way, and with the best product", () => {
  const row = (work, way, medianMs, startMs, multiplyAdds) => ({
    work,
    way,
    multiplyAdds,
    times: { medianMs, startMs, p90Ms: 0 },
  });
  const rows = [
    row('Matrix product', 'slow', 20, 1, 1000),
    row('Matrix product', 'fast', 10, 1, 1000),
    row('net', 'onnxruntime-web, WASM', 1, 1, 100),
    row('net', 'onnxruntime-web, WebGPU', 12, 400, 100),
    row('net', 'onnxruntime-web, WebGPU, graph capture', 6, 500, 100),
    row('net', 'inferloom, WebGPU', 4, 100, 100),
  ];
  expect(reportOf(CARD, rows, [])).toContain('| net | 1.50× | 4.00× | 25% |');
});

test('a software adapter is asked for no times, and shows none', async () => {
  const { budgets, report } = await raceOf({ ...CARD, isSoftware: true }, { wasm: giving(1), gpu: giving(1) });
  expect(budgets).toEqual([undefined, undefined]);
  expect(report).not.toMatch(/12\.34|56\.78|910|, ms/);
});

test('no other way stands in for a reference that failed', async () => {
  const { lines } = await raceOf(CARD, { wasm: { failure: 'No.' }, gpu: giving(1) });
  expect(lines).toEqual([expect.stringContaining('FAILED: No.')]);
});

test.for([
  ['NaN', { y: [Number.NaN] }, { y: [1] }],
  ['a missing output', { y: [1] }, { y: [1], z: [1] }],
  ['a face too many', { y: [1, 1] }, { y: [1] }],
  ['no faces from either', { y: [] }, { y: [] }],
])('%s is within no tolerance', ([, found, expected]) => {
  expect(errorOf(found, expected) <= 1e9).toBe(false);
});

/** A way that gives the last frame and this one. Its calls claim 1 ms, 2 ms and so on. */
function counting() {
  let [calls, last] = [0, undefined];
  const runner = (frame) => async () => {
    const outputs = { frames: [last, frame] };
    last = frame;
    return { outputs, ms: ++calls };
  };
  return { open: async () => runner, callsToSettle: 5 };
}

test('the checked call follows one on another frame, and only warm calls are timed', async () => {
  const outputs = { frames: ['other', 'checked'] };
  expect(await measure(counting(), ['checked', 'other'])).toEqual({ outputs });
  // Five calls to settle and ten to warm up leave the 16th to the 25th.
  expect(await measure(counting(), ['checked', 'other'], { runs: 10, ms: 0 })).toEqual({
    outputs,
    times: { medianMs: 20, p90Ms: 24, startMs: expect.any(Number) },
  });
});
