/** WebAssembly instructions, as nested bytes. An expression is the code that leaves its value on the stack. */
export type Code = number | readonly Code[];

/** A plain number stands for an i32 constant. */
export type Int = readonly Code[] | number;

export function unsigned(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...unsigned(value >>> 7)];
}

function signed(value: number): number[] {
  return value >= -0x40 && value < 0x40 ? [value & 0x7f] : [(value & 0x7f) | 0x80, ...signed(value >> 7)];
}

export const int = (value: Int): readonly Code[] => (typeof value === 'number' ? [0x41, signed(value)] : value);
const floatBytes = (...values: number[]): number[] => [...new Uint8Array(Float32Array.from(values).buffer)];
const intOp =
  (opcode: number) =>
  (a: Int, b: Int): Code[] => [int(a), int(b), opcode];

export const i32 = {
  add: (first: Int, ...rest: Int[]): Code[] => [int(first), rest.map((term) => [int(term), 0x6a])],
  sub: intOp(0x6b),
  mul: intOp(0x6c),
  div: intOp(0x6e),
  rem: intOp(0x70),
  and: intOp(0x71),
  equal: intOp(0x46),
  less: intOp(0x48),
  /** Unsigned, so it is false for a negative `a` too. */
  below: intOp(0x49),
  min: (a: Int, b: Int): Code[] => [int(a), int(b), i32.less(a, b), 0x1b],
  max: (a: Int, b: Int): Code[] => [int(a), int(b), i32.less(b, a), 0x1b],
};

export const f32 = {
  load: (address: Int, offset = 0): Code[] => [int(address), 0x2a, 2, unsigned(offset)],
  store: (address: Int, offset: number, value: Code): Code[] => [int(address), value, 0x38, 2, unsigned(offset)],
  zero: [0x43, floatBytes(0)],
  add: (a: Code, b: Code): Code[] => [a, b, 0x92],
  mul: (a: Code, b: Code): Code[] => [a, b, 0x94],
  fromInt: (value: Int): Code[] => [int(value), 0xb2],
};

const simd = (opcode: number): Code[] => [0xfd, unsigned(opcode)];
const vectorOp =
  (opcode: number) =>
  (a: Code, b: Code): Code[] => [a, b, simd(opcode)];

/** Four floats. */
export const v128 = {
  all: (value: number): Code[] => [simd(12), floatBytes(value, value, value, value)],
  splat: (value: Code): Code[] => [value, simd(19)],
  load: (address: Int, offset = 0): Code[] => [int(address), simd(0), 2, unsigned(offset)],
  loadSplat: (address: Int, offset = 0): Code[] => [int(address), simd(9), 2, unsigned(offset)],
  store: (address: Int, offset: number, value: Code): Code[] => [int(address), value, simd(11), 2, unsigned(offset)],
  /** The first three lanes. */
  storeThree: (address: Int, value: Code): Code[] => [
    [int(address), value, simd(91), 2, 0, 0],
    [int(address), value, simd(90), 2, 8, 2],
  ],
  swizzle: vectorOp(14),
  fromInts: (value: Code): Code[] => [value, simd(250)],
  add: vectorOp(228),
  sub: vectorOp(229),
  mul: vectorOp(230),
  div: vectorOp(231),
  // The "pseudo" forms are one instruction on x86. A NaN in `a` stays.
  min: vectorOp(234),
  max: vectorOp(235),
  shiftLeft: (a: Code, bits: number): Code[] => [a, int(bits), simd(171)],
};

/** a × b + c. */
export type MultiplyAdd = (a: Code, b: Code, c: Code) => Code[];
export const plainMultiplyAdd: MultiplyAdd = (a, b, c) => v128.add(c, v128.mul(a, b));
export const relaxedMultiplyAdd: MultiplyAdd = (a, b, c) => [a, b, c, simd(261)];

/** A parameter or a local variable. As code, it reads itself. */
export type Local = readonly Code[] & { set(value: Int): Code[]; increase(step: Int): Code[] };

export function local(index: number): Local {
  const get = [0x20, unsigned(index)];
  const set = (value: Int): Code[] => [int(value), 0x21, unsigned(index)];
  return Object.assign(get, { set, increase: (step: Int) => set(i32.add(get, step)) });
}

export function when(condition: Code, then: Code, otherwise?: Code): Code[] {
  return [condition, 0x04, 0x40, then, otherwise === undefined ? [] : [0x05, otherwise], 0x0b];
}

/** Counts from `start` to below `end`. The body always runs once. */
export function repeat(counter: Local, start: Int, end: Int, step: Int, body: Code): Code[] {
  return [counter.set(start), 0x03, 0x40, body, counter.increase(step), i32.less(counter, end), 0x0d, 0, 0x0b];
}

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}
