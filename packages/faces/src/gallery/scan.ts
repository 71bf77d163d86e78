// The search for the largest dot product, in WASM SIMD. It is assembled here, so that it is ready
// without a fetch and `identify` can be synchronous.
import { failure, reasonOf } from '@inferloom/core/errors';

/** Arguments and result are byte addresses. Gives the first of the best rows other than `skip`, or 0 for none. */
export type Scan = (row: number, end: number, stride: number, skip: number) => number;

/** Numbers to a turn of the inner loop: four sums of four lanes, so that no addition waits for the last. */
export const BLOCK = 16;

type Code = number[];

const [I32, F32, V128] = [0x7f, 0x7d, 0x7b];
const [ROW, END, STRIDE, SKIP, AT, BEST_ROW, SCORE, BEST_SCORE] = [0, 1, 2, 3, 4, 5, 6, 7];
const SUMS = [8, 9, 10, 11] as const;

const get = (local: number): Code => [0x20, local];
const set = (local: number, value: Code): Code => [...value, 0x21, local];
const operator =
  (...opcode: Code) =>
  (...operands: Code[]): Code => [...operands.flat(), ...opcode];
const [add, and, differs, isBelow, exceeds] = [
  operator(0x6a),
  operator(0x71),
  operator(0x47),
  operator(0x49),
  operator(0x5e),
];
const [addFloats, addLanes, multiplyLanes] = [operator(0x92), operator(0xfd, 0xe4, 1), operator(0xfd, 0xe6, 1)];
const load = (address: Code, offset: number): Code => [...address, 0xfd, 0, 4, offset];
const lane = (local: number, index: number): Code => [...get(local), 0xfd, 0x1f, index];
const when = (condition: Code, ...body: Code[]): Code => [...condition, 0x04, 0x40, ...body.flat(), 0x0b];
const doWhile = (body: Code[], condition: Code): Code => [0x03, 0x40, ...body.flat(), ...condition, 0x0d, 0, 0x0b];

const ZERO = [0x41, 0];
const BLOCK_BYTES = [0x41, 0xc0, 0];
const ZERO_LANES = [...ZERO, 0xfd, 0x11];
const MINUS_INFINITY = [0x43, 0, 0, 0x80, 0xff];

/** The query lies at address 0, so one offset serves it and the row. */
function body(): Code {
  const [a, b, c, d] = SUMS;
  const product = (i: number): Code => multiplyLanes(load(get(AT), 16 * i), load(add(get(ROW), get(AT)), 16 * i));
  const scoreRow = [
    set(AT, ZERO),
    ...SUMS.map((sum) => set(sum, ZERO_LANES)),
    doWhile(
      [...SUMS.map((sum, i) => set(sum, addLanes(get(sum), product(i)))), set(AT, add(get(AT), BLOCK_BYTES))],
      isBelow(get(AT), get(STRIDE)),
    ),
    set(a, addLanes(addLanes(get(a), get(b)), addLanes(get(c), get(d)))),
    set(SCORE, addFloats(addFloats(lane(a, 0), lane(a, 1)), addFloats(lane(a, 2), lane(a, 3)))),
  ];
  const keepBest = when(
    and(exceeds(get(SCORE), get(BEST_SCORE)), differs(get(ROW), get(SKIP))),
    set(BEST_SCORE, get(SCORE)),
    set(BEST_ROW, get(ROW)),
  );
  return [
    ...[3, 2, I32, 2, F32, SUMS.length, V128],
    ...set(BEST_SCORE, MINUS_INFINITY),
    ...doWhile([...scoreRow, keepBest, set(ROW, add(get(ROW), get(STRIDE)))], isBelow(get(ROW), get(END))),
    ...get(BEST_ROW),
    0x0b,
  ];
}

function assemble(): Uint8Array<ArrayBuffer> {
  const sized = (bytes: Code): Code => [(bytes.length & 0x7f) | 0x80, bytes.length >> 7, ...bytes];
  const name = (text: string): Code => sized([...new TextEncoder().encode(text)]);
  const section = (id: number, ...entries: Code[]): Code => [id, ...sized([entries.length, ...entries.flat()])];
  return Uint8Array.from([
    ...[0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
    ...section(1, [0x60, 4, I32, I32, I32, I32, 1, I32]), // types
    ...section(3, [0]), // functions
    ...section(5, [0, 1]), // memories
    ...section(7, [...name('scan'), 0, 0], [...name('memory'), 2, 0]), // exports
    ...section(10, sized(body())),
  ]);
}

let compiled: WebAssembly.Module | undefined;

/** A scan with a memory of its own. */
export function createScan(): { scan: Scan; memory: WebAssembly.Memory } {
  try {
    compiled ??= new WebAssembly.Module(assemble());
    return new WebAssembly.Instance(compiled).exports as ReturnType<typeof createScan>;
  } catch (thrown) {
    const remedy = "It needs WebAssembly with SIMD, and 'wasm-unsafe-eval' in a page's Content Security Policy.";
    throw failure('backend-unavailable', `The matcher cannot start: ${reasonOf(thrown)}`, remedy, thrown);
  }
}
