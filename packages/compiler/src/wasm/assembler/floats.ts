// Scalar floats. Kernels use none, so they are apart from code.ts.
import type { Code } from './code';

export const f32 = {
  lane: (vector: Code, index: number): Code[] => [vector, 0xfd, 0x1f, index],
  greater: (a: Code, b: Code): Code[] => [a, b, 0x5e],
};
