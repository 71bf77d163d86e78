/** WebAssembly instructions, as nested bytes. An expression is the code that leaves its value on the stack. */
export type Code = number | readonly Code[];

/** A plain number stands for an i32 constant. */
export type Int = readonly Code[] | number;

/** LEB128. Most numbers take one byte, which is then code by itself. */
export function unsigned(value: number): Code {
  return value < 0x80 ? value : [(value & 0x7f) | 0x80, unsigned(value >>> 7)];
}

function signed(value: number): Code {
  return value >= -0x40 && value < 0x40 ? value & 0x7f : [(value & 0x7f) | 0x80, signed(value >> 7)];
}

export const int = (value: Int): readonly Code[] => (typeof value === 'number' ? [0x41, signed(value)] : value);
const intOp =
  (opcode: number) =>
  (a: Int, b: Int): Code[] => [int(a), int(b), opcode];

export const i32 = {
  load: (address: Int, offset = 0): Code[] => [int(address), 0x28, 2, unsigned(offset)],
  add: (first: Int, ...rest: Int[]): Code[] => [int(first), rest.map((term) => (term === 0 ? [] : [int(term), 0x6a]))],
  sub: intOp(0x6b),
  mul: intOp(0x6c),
  div: intOp(0x6e),
  rem: intOp(0x70),
  and: intOp(0x71),
  equal: intOp(0x46),
  notEqual: intOp(0x47),
  less: intOp(0x48),
  /** Unsigned, so it is false for a negative `a` too. */
  below: intOp(0x49),
  choose: (condition: Code, a: Int, b: Int): Code[] => [int(a), int(b), condition, 0x1b],
  min: (a: Int, b: Int): Code[] => i32.choose(i32.less(a, b), a, b),
  max: (a: Int, b: Int): Code[] => i32.choose(i32.less(b, a), a, b),
};

const simd = (opcode: number): Code[] => [0xfd, unsigned(opcode)];
function vectorOp(opcode: number): (...operands: Code[]) => Code[] {
  const instruction = simd(opcode);
  return (...operands) => [operands, instruction];
}
const loadOp =
  (opcode: number) =>
  (address: Int, offset = 0): Code[] => [int(address), 0xfd, opcode, 0, unsigned(offset)];
const laneOp =
  (opcode: number) =>
  (address: Int, offset: number, value: Code, lane = 0): Code[] => [
    int(address),
    value,
    [0xfd, opcode, 0, unsigned(offset), lane],
  ];

/** Sixteen bytes: four floats, unless a name says otherwise. */
export const v128 = {
  zero: [simd(12), times(16, () => 0)],
  load: loadOp(0),
  loadSplat: loadOp(9),
  loadLane: laneOp(86),
  store: (address: Int, offset: number, value: Code): Code[] => [int(address), value, simd(11), 0, unsigned(offset)],
  storeByte: laneOp(88),
  storeLane: laneOp(90),
  storeHalf: laneOp(91),
  swizzle: vectorOp(14),
  /** The low half of one vector and then of another, or with a `half` of 1 their high halves. */
  halves: (a: Code, b: Code, half: number): Code[] => v128.shuffle(a, b, half ? [2, 3, 6, 7] : [0, 1, 4, 5]),
  /** Lanes 0 to 3 are the first vector's, and 4 to 7 the second's. */
  shuffle: (a: Code, b: Code, lanes: number[]): Code[] => [
    a,
    b,
    simd(13),
    times(16, (i) => (lanes[i >> 2] as number) * 4 + (i & 3)),
  ],
  and: vectorOp(78),
  or: vectorOp(80),
  /** The first operand's bits where the third's are set, and else the second's. */
  select: vectorOp(82),
  notEqual: vectorOp(66),
  less: vectorOp(67),
  ceil: vectorOp(103),
  floor: vectorOp(104),
  abs: vectorOp(224),
  neg: vectorOp(225),
  sqrt: vectorOp(227),
  fromInts: vectorOp(250),
  add: vectorOp(228),
  sub: vectorOp(229),
  mul: vectorOp(230),
  div: vectorOp(231),
  // The "pseudo" forms are one instruction on x86. A NaN in the first operand stays.
  min: vectorOp(234),
  max: vectorOp(235),
  /** A NaN in either operand stays. */
  strictMin: vectorOp(232),
  strictMax: vectorOp(233),
  relaxedMultiplyAdd: vectorOp(261),
};

export const i32x4 = {
  splat: vectorOp(17),
  first: (vector: Code): Code[] => [vector, simd(27), 0],
  lowByte: (vector: Code, lane: number): Code[] => [vector, simd(22), lane * 4],
  fromFloats: vectorOp(248),
  notEqual: vectorOp(56),
  loadShorts: loadOp(3),
  fromShorts: vectorOp(167),
  add: vectorOp(174),
  sub: vectorOp(177),
  mul: vectorOp(181),
  shiftLeft: (a: Code, bits: number): Code[] => [a, int(bits), simd(171)],
  /** Multiplies shorts, and adds neighbours. */
  dot: vectorOp(186),
  /** Multiplies bytes, and adds each four to a lane of the third operand. */
  relaxedDotAdd: vectorOp(275),
};

/** Two doubles, from and to the low half of four floats. */
export const f64x2 = { fromFloats: vectorOp(95), toFloats: vectorOp(94), add: vectorOp(240) };

/** Narrowing saturates. */
export const i16x8 = {
  loadInt8: loadOp(1),
  loadUint8: loadOp(2),
  narrow: vectorOp(133),
  toInt8: vectorOp(101),
  toUint8: vectorOp(102),
  add: vectorOp(142),
  /** Multiplies bytes, and adds neighbours. */
  relaxedDot: vectorOp(274),
};

/** A parameter or a local variable. As code, it reads itself. */
export type Local = readonly Code[] & { set(value: Code): Code[]; increase(step: Int): Code[] };

const locals: Local[] = [];

export function local(index: number): Local {
  if (locals[index]) return locals[index];
  const get = [0x20, unsigned(index)];
  const set = (value: Code): Code[] => [int(value), 0x21, get[1] as Code];
  locals[index] = Object.assign(get, { set, increase: (step: Int) => set(i32.add(get, step)) });
  return locals[index];
}

export function when(condition: Code, then: Code, otherwise?: Code): Code[] {
  return [condition, 0x04, 0x40, then, otherwise === undefined ? [] : [0x05, otherwise], 0x0b];
}

export const RETURN = 0x0f;

/** Counts from `start` to below `end`. The body always runs once. */
export function repeat(counter: Local, start: Int, end: Int, step: Int, body: Code): Code[] {
  return [counter.set(start), 0x03, 0x40, body, counter.increase(step), i32.less(counter, end), 0x0d, 0, 0x0b];
}

export const whileTrue = (condition: Code, body: Code): Code[] => [0x03, 0x40, when(condition, [body, 0x0c, 1]), 0x0b];

export function times<T>(count: number, make: (index: number) => T): T[] {
  const made: T[] = [];
  for (let index = 0; index < count; index++) made.push(make(index));
  return made;
}

/** So many of a thing, typed to be taken apart by name. */
export const several = <T>(count: number, make: (index: number) => T) =>
  times(count, make) as [T, T, T, T, T, T, T, T, T];
