// Times one identification against a plain WASM SIMD pass over the same vectors:
// node scripts/run-typescript.js bench/match.ts
import { cpus } from 'node:os';
import { Matcher } from '../dist/node/gallery.js';
import { seeded, uniform } from '../test/support/random';

const DIMENSIONS = 128;
const ROW_BYTES = DIMENSIONS * 4;
const ROUNDS = 101;

/**
 * The yardstick shares no code with the matcher. It is unrolled over a row, with four sums, and only
 * adds up the dot products of the rows before `end` with the query at address 0.
 */
function plainPass(): { pass: (end: number) => number; memory: WebAssembly.Memory } {
  const [END, ROW, TOTAL] = [0, 1, 2];
  const twoBytes = (value: number): number[] => [(value & 0x7f) | 0x80, value >> 7];
  const sized = (...bytes: number[]): number[] => [...twoBytes(bytes.length), ...bytes];
  const load = (i: number): number[] => [0xfd, 0, 4, ...twoBytes(16 * i)];
  const addLanes = [0xfd, 0xe4, 1];
  const product = (i: number): number[] => [0x41, 0, ...load(i), 0x20, ROW, ...load(i), 0xfd, 0xe6, 1];
  const sum = (first: number): number[] =>
    Array.from({ length: DIMENSIONS / 16 }, (_, i) => [...product(first + 4 * i), ...(i > 0 ? addLanes : [])]).flat();
  const nextRow = [0x20, ROW, 0x41, ...twoBytes(ROW_BYTES), 0x6a, 0x22, ROW];
  const lane = (i: number): number[] => [0x20, TOTAL, 0xfd, 0x1f, i];
  const code = [
    ...[2, 1, 0x7f, 1, 0x7b, ...nextRow, 0x1a],
    ...[0x03, 0x40, ...[0, 1, 2, 3].flatMap(sum), 0x20, TOTAL, ...addLanes, ...addLanes, ...addLanes, ...addLanes],
    ...[0x21, TOTAL, ...nextRow, 0x20, END, 0x49, 0x0d, 0, 0x0b],
    ...[...[0, 1, 2, 3].flatMap(lane), 0x92, 0x92, 0x92, 0x0b],
  ];
  const module = Uint8Array.from([
    ...[0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
    ...[1, ...sized(1, 0x60, 1, 0x7f, 1, 0x7d), 3, ...sized(1, 0), 5, ...sized(1, 0, 1)],
    ...[7, ...sized(2, ...sized(...Buffer.from('pass')), 0, 0, ...sized(...Buffer.from('memory')), 2, 0)],
    ...[10, ...sized(1, ...sized(...code))],
  ]);
  return new WebAssembly.Instance(new WebAssembly.Module(module)).exports as ReturnType<typeof plainPass>;
}

function timeOf(work: () => unknown): number {
  const start = performance.now();
  work();
  return performance.now() - start;
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] as number;

function measure(size: number): Record<string, number> {
  const { pass, memory } = plainPass();
  const end = (size + 1) * ROW_BYTES;
  memory.grow(Math.ceil(end / 65_536));
  const numbers = new Float32Array(memory.buffer, 0, end / 4);
  numbers.set(uniform(seeded(size), numbers.length, -1, 1));
  const row = (index: number): Float32Array => numbers.subarray(index * DIMENSIONS, (index + 1) * DIMENSIONS);
  const matcher = new Matcher({ space: 'sface' });
  for (let id = 1; id <= size; id++) matcher.add({ id, name: `p${id}`, embedding: row(id) });

  const face = { space: 'sface', embedding: row(size) };
  row(0).set(face.embedding);
  const total = numbers.reduce(
    (sum, value, i) => (i < DIMENSIONS ? 0 : sum + value * (numbers[i % DIMENSIONS] as number)),
    0,
  );
  if (matcher.identify(face)?.name !== `p${size}` || Math.abs(pass(end) - total) > 0.5) {
    throw new Error('A contender gave a wrong answer.');
  }
  // They take turns, so that both meet the same caches and the same noise.
  const turns = Array.from({ length: ROUNDS }, () => ({
    ours: timeOf(() => matcher.identify(face)),
    plain: timeOf(() => pass(end)),
  }));
  const ours = median(turns.map((turn) => turn.ours));
  const round = (value: number): number => Number(value.toPrecision(3));
  return {
    vectors: size,
    'identify, ms': round(ours),
    'plain pass, ms': round(median(turns.map((turn) => turn.plain))),
    ratio: round(median(turns.map((turn) => turn.ours / turn.plain))),
    'ns a vector': round((ours * 1e6) / size),
  };
}

console.log(`${cpus()[0]?.model}, Node ${process.version}. Medians of ${ROUNDS} turns.`);
console.table([25_000, 50_000, 100_000, 200_000, 400_000].map(measure));
