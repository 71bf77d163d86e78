import { setFlagsFromString } from 'node:v8';

/**
 * V8 sizes its heap's headroom by the heap's own growth, but counts bodies, pixels and tensors against it. With a small
 * heap, that is a full collection every few photos. This sets the largest factor that V8 would choose itself. It holds
 * for the whole process, so it is only for a process of inferloom's own.
 */
export function collectLessOften(): void {
  if (!process.versions.deno && !process.versions.bun) setFlagsFromString('--heap-growing-percent=300');
}
