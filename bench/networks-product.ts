// The yardstick: a hand-tiled matrix product whose operands stay in cache. It shares no kernel with the compiler.
import { i32, i32x4, local, repeat, several, times, v128 } from '../packages/compiler/src/wasm/assembler/code';
import { assembleFunction, assembleModule } from '../packages/compiler/src/wasm/assembler/module';
import { targetOf } from '../packages/compiler/src/wasm/emit/target';
import { createMemory, instantiate } from '../packages/compiler/src/wasm/memory';

const [ROWS, WORDS, COLUMNS] = [60, 128, 64];
const [TILE_ROWS, UNROLLED] = [5, 4];
const [RIGHT, RESULT] = [ROWS * WORDS * 4, (ROWS + COLUMNS) * WORDS * 4];

/** The multiply-adds in a 32-bit word, and the fastest instructions found for each form. */
const FORMS = {
  plain: [1, (a, b, sum) => v128.add(sum, v128.mul(a, b))],
  float: [1, (a, b, sum) => v128.relaxedMultiplyAdd(a, b, sum)],
  int8: [4, (a, b, sum, ones) => targetOf(true).dots[0].accumulate(b, a, sum, ones)],
};

/** Gives a function that multiplies so many times, and the multiply-adds of each. */
export function matrixProduct(form) {
  const [perWord, accumulate] = FORMS[form];
  const code = assembleFunction(({ int, vector }) => {
    const [round, row, column, left, right] = several(5, int);
    const [word, ones] = several(2, vector);
    const [sums, loaded] = [times(TILE_ROWS, () => times(2, vector)), times(2, vector)];
    const step = (index) => [
      loaded.map((each, half) => each.set(v128.load(right, index * 32 + half * 16))),
      sums.map((pair, y) => [
        word.set(v128.loadSplat(left, (y * WORDS + index) * 4)),
        pair.map((sum, half) => sum.set(accumulate(word, loaded[half], sum, ones))),
      ]),
    ];
    const to = i32.add(i32.mul(row, COLUMNS * 4), i32.mul(column, 4));
    const tile = [
      sums.flat().map((sum) => sum.set(v128.zero)),
      right.set(i32.add(RIGHT, i32.mul(column, WORDS * 4))),
      repeat(left, i32.mul(row, WORDS * 4), i32.mul(i32.add(row, 1), WORDS * 4), UNROLLED * 4, [
        times(UNROLLED, step),
        right.increase(UNROLLED * 32),
      ]),
      sums.map((pair, y) => pair.map((sum, half) => v128.store(to, RESULT + y * COLUMNS * 4 + half * 16, sum))),
    ];
    return [
      ones.set(i32x4.splat(i32.add(0x10001))),
      repeat(round, 0, local(0), 1, repeat(column, 0, COLUMNS, 8, repeat(row, 0, ROWS, TILE_ROWS, tile))),
    ];
  });
  const memory = createMemory(RESULT + ROWS * COLUMNS * 4, false);
  new Float32Array(memory.buffer).fill(0.5);
  const { functions } = instantiate(new WebAssembly.Module(assembleModule([code])), memory);
  return { multiply: functions[0], multiplyAdds: ROWS * WORDS * COLUMNS * perWord };
}
