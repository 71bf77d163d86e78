// What this runtime's SIMD can do.
//
// Relaxed SIMD's dot product of bytes is only defined for a second operand of 7 bits. Past that, each
// machine does what its own instruction does, and always the same: ARM reads that operand as signed,
// x86 as unsigned, and x86 without VNNI saturates the sum of each pair. So the engine tries each
// reading on extreme values, and stores its activations to suit the one that comes out right.

import { type Code, i16x8, i32x4, times, v128 } from '../assembler/code';
import { assembleFunction, assembleModule } from '../assembler/module';
import type { StoredMap } from '../layers';
import { createMemory, instantiate } from '../memory';

/** A way to multiply int8 weights by activations, a 32-bit word of them to a lane. */
export interface Dot {
  activations: NonNullable<StoredMap['integers']>['type'];
  /** It is exact for weights up to this magnitude. */
  largestWeight: number;
  /** `ones` is eight shorts. */
  accumulate(weights: Code, activations: Code, sums: Code, ones: Code): Code;
  /** Two words at once, where that is faster. It is exact only for weights whose `sumsFitShorts`. */
  accumulateTwo?(weights: Code[], activations: Code[], sums: Code, ones: Code): Code;
}

export interface Target {
  /** a × b + c. */
  multiplyAdd(a: Code, b: Code, c: Code): Code;
  /** Whether that is one instruction. */
  isFused?: boolean;
  /** Fastest first. */
  dots: Dot[];
}

const PLAIN: Target = {
  multiplyAdd: (a, b, c) => v128.add(c, v128.mul(a, b)),
  dots: [{ activations: 'int16', largestWeight: 128, accumulate: (w, x, sums) => i32x4.add(sums, i32x4.dot(w, x)) }],
};

const inOneStep: Dot['accumulate'] = (w, x, sums) => i32x4.relaxedDotAdd(w, x, sums);
const RELAXED_DOTS: Dot[] = [
  { activations: 'int8', largestWeight: 128, accumulate: inOneStep },
  { activations: 'uint8', largestWeight: 128, accumulate: inOneStep },
  // Without VNNI, V8 runs these three instructions nearly twice as fast as the one that stands for them.
  {
    activations: 'uint8',
    largestWeight: 64,
    accumulate: (w, x, sums, ones) => i32x4.add(sums, i32x4.dot(i16x8.relaxedDot(w, x), ones)),
    // Three multiplications in place of four.
    accumulateTwo: (w, x, sums, ones) =>
      i32x4.add(sums, i32x4.dot(i16x8.add(w.map((each, i) => i16x8.relaxedDot(each, x[i] as Code))), ones)),
  },
];

const moduleOf = (code: Code) => assembleModule([assembleFunction(() => code)]);

/** Whether the dot product is right at the four corners of its operands' ranges. */
function isExact({ activations, largestWeight, accumulate }: Dot): boolean {
  const weightAt = (lane: number): number => (lane & 1 ? -largestWeight : Math.min(127, largestWeight));
  const activationAt = (lane: number): number => (lane & 2 ? 255 : 0) - (activations === 'int8' ? 128 : 0);
  const memory = createMemory(64, false);
  new Int8Array(memory.buffer).set([weightAt, activationAt].flatMap((at) => times(16, (byte) => at(byte >> 2))));
  new Int16Array(memory.buffer, 32, 8).fill(1);
  const code = v128.store(0, 0, accumulate(v128.load(0), v128.load(16), v128.zero, v128.load(32)));
  instantiate(new WebAssembly.Module(moduleOf(code)), memory).functions[0]?.(0, 0);
  return new Int32Array(memory.buffer, 0, 4).every((sum, lane) => sum === 4 * weightAt(lane) * activationAt(lane));
}

export function hasRelaxedSimd(): boolean {
  return WebAssembly.validate(moduleOf(v128.store(0, 0, v128.relaxedMultiplyAdd(v128.zero, v128.zero, v128.zero))));
}

export function targetOf(relaxed: boolean): Target {
  if (!relaxed) return PLAIN;
  return {
    multiplyAdd: v128.relaxedMultiplyAdd,
    isFused: true,
    dots: [...RELAXED_DOTS.filter(isExact), ...PLAIN.dots],
  };
}
