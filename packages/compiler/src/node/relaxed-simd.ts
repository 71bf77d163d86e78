import { setFlagsFromString } from 'node:v8';

/**
 * Node has relaxed SIMD behind a flag before version 22. V8's flags hold for the whole process, threads included, and
 * this one only lets more modules compile. It is set no sooner than the compiler is needed.
 * Deno and Bun are left as they are.
 */
export function enableRelaxedSimd(): void {
  const { node, deno, bun } = process.versions;
  if (deno || bun || Number.parseInt(node, 10) >= 22) return;
  setFlagsFromString('--experimental-wasm-relaxed-simd');
}
