// Dot products in float32, in WASM. Even with the copy that each needs, they are faster than `dot`.
import { type Code, int, local, repeat, v128 } from '@inferloom/compiler/wasm/assembler/code';
import { assembleFunction, assembleModule, type Locals } from '@inferloom/compiler/wasm/assembler/module';
import { createMemory, instantiate } from '@inferloom/compiler/wasm/memory';
import { MAX_DIMENSIONS } from './embedding';

/** The memory has four sums, the query, and the other vector. These count floats. */
const QUERY = 4;
const OTHER = QUERY + MAX_DIMENSIONS + 4;

function multiply(locals: Locals): Code {
  const [at, bytes] = [locals.int(), local(0)];
  const sums = locals.vector();
  const product = v128.mul(v128.load(at, 4 * QUERY), v128.load(at, 4 * OTHER));
  return [repeat(at, 0, bytes, 16, sums.set(v128.add(sums, product))), v128.store(0, 0, sums), int(0)];
}

function load(): { floats: Float32Array; run(bytes: number): void } {
  const module = new WebAssembly.Module(assembleModule([assembleFunction(multiply, 1)], { parameters: 1, results: 1 }));
  const { functions, memory } = instantiate(module, createMemory(8 * OTHER, false));
  return { floats: new Float32Array(memory.buffer), run: functions[0] as (bytes: number) => void };
}

let kernel: ReturnType<typeof load> | undefined;

/** Gives a function for a vector's product with the query, which holds until this is next called. */
export function roughDotWith(query: Float32Array): (other: Float32Array) => number {
  kernel ??= load();
  const { floats, run } = kernel;
  floats.set(query, QUERY);
  // The last step may read past the end.
  for (let at = query.length; at % 4 !== 0; at++) floats[QUERY + at] = 0;
  return (other) => {
    floats.set(other, OTHER);
    run(4 * other.length);
    return (floats[0] as number) + (floats[1] as number) + (floats[2] as number) + (floats[3] as number);
  };
}
