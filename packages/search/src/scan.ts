// The scan of rounded vectors, in WASM SIMD. It is assembled here, so that it is ready
// without a fetch and `identify` can be synchronous.
import {
  type Code,
  int as constant,
  i16x8,
  i32,
  i32x4,
  local,
  RETURN,
  repeat,
  several,
  times,
  v128,
  when,
} from '@inferloom/compiler/wasm/assembler/code';
import { f32 } from '@inferloom/compiler/wasm/assembler/floats';
import { assembleFunction, assembleModule, type Locals } from '@inferloom/compiler/wasm/assembler/module';
import { createMemory, instantiate } from '@inferloom/compiler/wasm/memory';
import { failure, reasonOf } from '@inferloom/core/errors';

/** Gives the first row from `row` on that may score over the floor, or 0 for none. All three are in bytes. */
export type Scan = (row: number, end: number, stride: number) => number;

/** The memory starts with the floor, a float. The query follows, in 16 bits a number. */
export const [FLOOR, QUERY] = [0, 64];

/** A row is two floats and its numbers, in 8 bits each. It scores at most their sum of products × scale + error. */
export const [SCALE, ERROR, NUMBERS] = [0, 4, 8];

/** Numbers per iteration. */
export const BLOCK = 64;

const TYPE = { parameters: 3, results: 1 };

function body({ int, vector }: Locals): Code {
  const [row, end, stride] = several(TYPE.parameters, local);
  const [at, query, next] = several(3, int);
  const sum = vector();
  const product = (i: number): Code => i32x4.dot(i16x8.loadInt8(at, NUMBERS + 8 * i), v128.load(query, 16 * i));
  const products = times(BLOCK / 8, product).reduce((a, b) => i32x4.add(a, b));
  const addLanes = (lanes: number[]): Code => sum.set(i32x4.add(sum, v128.shuffle(sum, sum, lanes)));
  const most = v128.add(v128.mul(v128.fromInts(sum), v128.loadSplat(row, SCALE)), v128.loadSplat(row, ERROR));
  return [
    repeat(row, row, end, stride, [
      [sum.set(v128.zero), query.set(QUERY), next.set(i32.add(row, stride, -NUMBERS))],
      repeat(at, row, next, BLOCK, [sum.set(i32x4.add(sum, products)), query.increase(2 * BLOCK)]),
      addLanes([1, 0, 3, 2]),
      addLanes([2, 3, 0, 1]),
      when(f32.greater(f32.lane(most, 0), f32.lane(v128.load(FLOOR), 0)), [row, RETURN]),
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
