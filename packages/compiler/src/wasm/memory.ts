export const PAGE_BYTES = 65_536;
/** 2 GB, so that an address is never negative. */
export const MAX_PAGES = 32_768;
export const CACHE_LINE = 64;

/** A module's exports. Each takes two addresses and returns nothing. */
export type Functions = Record<number, (first: number, second: number) => void>;

/** A module and its memory, on one thread. */
export interface Instance {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  functions: Functions;
}

export function createMemory(bytes: number, shared: boolean): WebAssembly.Memory {
  return new WebAssembly.Memory({ initial: Math.ceil(bytes / PAGE_BYTES), maximum: MAX_PAGES, shared });
}

export function instantiate(module: WebAssembly.Module, memory: WebAssembly.Memory): Instance {
  return { module, memory, functions: new WebAssembly.Instance(module, { env: { memory } }).exports as Functions };
}
