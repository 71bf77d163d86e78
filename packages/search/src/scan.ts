// The scan of dot products, in WASM SIMD. It is assembled here, so that it is ready
// without a fetch and `identify` can be synchronous.
import {
  type Code,
  int as constant,
  i32,
  local,
  RETURN,
  repeat,
  several,
  v128,
  when,
} from '@inferloom/compiler/wasm/assembler/code';
import { f32 } from '@inferloom/compiler/wasm/assembler/floats';
import { assembleFunction, assembleModule, type Locals } from '@inferloom/compiler/wasm/assembler/module';
import { createMemory, instantiate } from '@inferloom/compiler/wasm/memory';
import { failure, reasonOf } from '@inferloom/core/errors';

/** Gives the first row from `row` on that scores over the floor, or 0 for none. All three are in bytes. */
export type Scan = (row: number, end: number, stride: number) => number;

/** The memory starts with two floats: the floor, and the score of the row that was found. The query follows. */
export const [FLOOR, SCORE, QUERY] = [0, 4, 64];

/** Elements per iteration: four independent sums of four lanes, to hide the latency of the additions. */
export const BLOCK = 16;

const TYPE = { parameters: 3, results: 1 };

function body({ int, vector }: Locals): Code {
  const [row, end, stride] = several(TYPE.parameters, local);
  const at = int();
  const sums = several(4, vector);
  const [a, b, c, d] = sums;
  const product = (i: number): Code => v128.mul(v128.load(at, QUERY + 16 * i), v128.load(i32.add(row, at), 16 * i));
  const addBlock = sums.map((sum, i) => sum.set(v128.add(sum, product(i))));
  const addLanes = (lanes: number[]): Code => a.set(v128.add(a, v128.shuffle(a, a, lanes)));
  const isOverFloor = f32.greater(f32.lane(a, 0), f32.lane(v128.load(FLOOR), 0));
  return [
    repeat(row, row, end, stride, [
      sums.map((sum) => sum.set(v128.zero)),
      repeat(at, 0, stride, BLOCK * 4, addBlock),
      a.set(v128.add(v128.add(a, b), v128.add(c, d))),
      addLanes([1, 0, 3, 2]),
      addLanes([2, 3, 0, 1]),
      when(isOverFloor, [v128.storeLane(SCORE, 0, a), row, RETURN]),
    ]),
    constant(0),
  ];
}

let compiled: WebAssembly.Module | undefined;

/** A scan with a memory of its own. */
export function createScan(): { scan: Scan; memory: WebAssembly.Memory } {
  try {
    compiled ??= new WebAssembly.Module(assembleModule([assembleFunction(body, TYPE.parameters)], TYPE));
    const { functions, memory } = instantiate(compiled, createMemory(1, false));
    return { scan: functions[0] as unknown as Scan, memory };
  } catch (thrown) {
    const remedy = "It needs WebAssembly with SIMD, and 'wasm-unsafe-eval' in a page's Content Security Policy.";
    throw failure('backend-unavailable', `The search cannot start: ${reasonOf(thrown)}`, remedy, thrown);
  }
}
