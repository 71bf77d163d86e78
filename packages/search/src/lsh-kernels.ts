// The loops of `LshTable`, in WASM. They are assembled here, so that they are ready without a fetch.
import {
  type Code,
  type Int,
  i32,
  int,
  type Local,
  local,
  RETURN,
  repeat,
  several,
  times,
  unsigned,
  v128,
  when,
  whileTrue,
} from '@inferloom/compiler/wasm/assembler/code';
import { assembleFunction, assembleModule, type Locals } from '@inferloom/compiler/wasm/assembler/module';
import { createMemory, instantiate } from '@inferloom/compiler/wasm/memory';

/** A row is one cache line: a sketch of seven 64-bit words, a penalty that is added to its distances, and its slot. */
export const [SKETCH_BITS, PENALTY, SLOT, ROW_BYTES] = [448, 56, 60, 64];
/** The memory starts with the distance that `scan` found, and the cutoff, sketch and numbers of the vector last hashed. */
export const [DISTANCE, CUTOFF, SKETCH, VECTOR] = [0, 4, 64, 128];

export interface LshKernels {
  memory: WebAssembly.Memory;
  /** Writes four random rotations of the query to `out`, one in each lane. `signs` holds twice `size` bytes of ±1. */
  rotate(out: number, signs: number, size: number): void;
  /** Writes a bit for each of these floats to `out`: whether it is negative. */
  markNegative(start: number, end: number, out: number): void;
  /** The same, for whether its magnitude passes the float at `CUTOFF`. */
  markFar(start: number, end: number, out: number): void;
  /** Copies the rows of a list of slots to `out`, one after another. */
  gather(start: number, end: number, rows: number, out: number): void;
  /** Gives the first of these rows that is under `bound` bits from the one at `query`, or `end`. */
  scan(start: number, end: number, query: number, bound: number): number;
}

const TYPE = { parameters: 4, results: 1 };
const [I32_STORE, I32_WRAP, I64_LOAD, I64_POPCNT, I64_ADD, I64_XOR] = [0x36, 0xa7, 0x29, 0x7b, 0x7c, 0x85];
const [I32_OR, I32_SHL, I32X4_BITMASK] = [0x72, 0x74, [0xfd, 0xa4, 1]];
const loadWord = (address: Code, offset: number): Code => [address, I64_LOAD, 3, unsigned(offset)];
const copyRow = (from: Int, to: Int): Code =>
  times(ROW_BYTES / 16, (i) => v128.store(to, 16 * i, v128.load(from, 16 * i)));

/** Two rounds of random signs and a Walsh-Hadamard transform are close to a random rotation, in n log n time. */
function rotate(locals: Locals): Code {
  const [out, signs, size] = several(TYPE.parameters, local);
  const [at, block, half, end] = several(4, locals.int);
  const [a, b, c, d] = several(4, locals.vector);
  const flip = (value: Code): Code =>
    repeat(at, 0, size, 16, v128.store(i32.add(out, at), 0, v128.mul(value, v128.load(i32.add(signs, at)))));
  const butterfly = (x: Local, y: Local): Code => [v128.add(x, y), v128.sub(x, y), y.set([]), x.set([])];
  const pass = (values: Local[], body: Code): Code => {
    const step = i32.mul(half, values.length);
    const addressOf = (i: number): Code[] => i32.add(at, i32.mul(half, i));
    const loads = values.map((value, i) => value.set(v128.load(addressOf(i))));
    const stores = values.map((value, i) => v128.store(addressOf(i), 0, value));
    return [
      repeat(block, out, end, step, repeat(at, block, i32.add(block, half), 16, [loads, body, stores])),
      half.set(step),
    ];
  };
  // Two stages in each pass halve the loads and stores.
  const twoStages = pass([a, b, c, d], [butterfly(a, b), butterfly(c, d), butterfly(a, c), butterfly(b, d)]);
  const transform = [
    half.set(16),
    whileTrue(i32.less(i32.add(half, half), size), twoStages),
    when(i32.less(half, size), pass([a, b], butterfly(a, b))),
  ];
  return [
    end.set(i32.add(out, size)),
    flip(v128.loadSplat(i32.div(at, 4), VECTOR)),
    transform,
    signs.increase(size),
    flip(v128.load(i32.add(out, at))),
    transform,
    int(0),
  ];
}

/** Packs the sign bits of what `test` gives for the floats, 32 to a word. */
function mark(test: (floats: Code) => Code): Code {
  const [at, end, out] = several(TYPE.parameters, local);
  const word = times(8, (i) => [
    test(v128.load(at, 16 * i)),
    I32X4_BITMASK,
    i > 0 ? [int(4 * i), I32_SHL, I32_OR] : [],
  ]);
  return [whileTrue(i32.less(at, end), [out, word, I32_STORE, 2, 0, at.increase(128), out.increase(4)]), int(0)];
}

const markNegative = (): Code => mark((floats) => floats);
const markFar = (): Code => mark((floats) => v128.less(v128.loadSplat(CUTOFF), v128.abs(floats)));

function gather({ int: declare }: Locals): Code {
  const [at, end, rows, out] = several(TYPE.parameters, local);
  const row = declare();
  const next = [row.set(i32.add(rows, i32.mul(i32.load(at), ROW_BYTES))), copyRow(row, out)];
  return [whileTrue(i32.less(at, end), [next, at.increase(4), out.increase(ROW_BYTES)]), int(0)];
}

/** Rows that lie together, and a query at a fixed address, each make this a third faster. */
function scan(locals: Locals): Code {
  const [row, end, query, bound] = several(TYPE.parameters, local);
  const distance = locals.int();
  const differing = (i: number): Code => [loadWord(row, 8 * i), loadWord(int(0), SKETCH + 8 * i), I64_XOR, I64_POPCNT];
  const hamming = [times(SKETCH_BITS / 64, (i) => [differing(i), i > 0 ? I64_ADD : []]), I32_WRAP];
  return [
    copyRow(query, SKETCH),
    whileTrue(i32.less(row, end), [
      distance.set(i32.add(hamming, i32.load(row, PENALTY))),
      when(i32.less(distance, bound), [int(DISTANCE), distance, I32_STORE, 2, 0, row, RETURN]),
      row.increase(ROW_BYTES),
    ]),
    end,
  ];
}

const KERNELS = { rotate, markNegative, markFar, gather, scan };
let compiled: WebAssembly.Module | undefined;

/** The kernels, with a memory of their own. */
export function createLshKernels(bytes: number): LshKernels {
  compiled ??= new WebAssembly.Module(
    assembleModule(
      Object.values(KERNELS).map((body) => assembleFunction(body, TYPE.parameters)),
      TYPE,
    ),
  );
  const { functions, memory } = instantiate(compiled, createMemory(bytes, false));
  const named = Object.keys(KERNELS).map((name, index) => [name, functions[index]]);
  return { memory, ...Object.fromEntries(named) } as LshKernels;
}
