// Scalar floats. Kernels use none, so they are apart from code.ts.
import type { Code } from './code';

export const f32 = {
  constant: (value: number): Code[] => [0x43, ...new Uint8Array(Float32Array.of(value).buffer)],
  lane: (vector: Code, index: number): Code[] => [vector, 0xfd, 0x1f, index],
  add: (a: Code, b: Code): Code[] => [a, b, 0x92],
  greater: (a: Code, b: Code): Code[] => [a, b, 0x5e],
};
