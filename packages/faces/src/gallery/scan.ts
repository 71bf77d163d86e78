// The search for the largest dot product, in WASM SIMD. It is assembled here, so that it is ready
// without a fetch and `identify` can be synchronous.
import { type Code, i32, local, repeat, several, v128, when } from '@inferloom/compiler/wasm/assembler/code';
import { f32 } from '@inferloom/compiler/wasm/assembler/floats';
import { assembleFunction, assembleModule, type Locals } from '@inferloom/compiler/wasm/assembler/module';
import { createMemory, instantiate } from '@inferloom/compiler/wasm/memory';
import { failure, reasonOf } from '@inferloom/core/errors';

/** Arguments and result are byte addresses. Gives the first of the best rows other than `skip`, or 0 for none. */
export type Scan = (row: number, end: number, stride: number, skip: number) => number;

/** Elements per iteration: four independent sums of four lanes, to hide the latency of the additions. */
export const BLOCK = 16;

const TYPE = { parameters: 4, results: 1 };

/** The query lies at address 0, so one offset serves it and the row. */
function body({ int, float, vector }: Locals): Code {
  const [row, end, stride, skip] = several(TYPE.parameters, local);
  const [at, bestRow, score, bestScore] = [int(), int(), float(), float()];
  const sums = several(4, vector);
  const [a, b, c, d] = sums;
  const product = (i: number): Code => v128.mul(v128.load(at, 16 * i), v128.load(i32.add(row, at), 16 * i));
  const addBlock = sums.map((sum, i) => sum.set(v128.add(sum, product(i))));
  const addPair = (lane: number): Code => f32.add(f32.lane(a, lane), f32.lane(a, lane + 1));
  const isBest = i32.and(f32.greater(score, bestScore), i32.notEqual(row, skip));
  return [
    bestScore.set(f32.constant(-Infinity)),
    repeat(row, row, end, stride, [
      sums.map((sum) => sum.set(v128.zero)),
      repeat(at, 0, stride, BLOCK * 4, addBlock),
      a.set(v128.add(v128.add(a, b), v128.add(c, d))),
      score.set(f32.add(addPair(0), addPair(2))),
      when(isBest, [bestScore.set(score), bestRow.set(row)]),
    ]),
    bestRow,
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
    throw failure('backend-unavailable', `The matcher cannot start: ${reasonOf(thrown)}`, remedy, thrown);
  }
}
