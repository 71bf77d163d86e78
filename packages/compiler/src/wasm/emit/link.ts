// Lays kernels out in a module, and their data in its memory.

import type { ShrinkableBuffer } from '@inferloom/graph/model';
import { endIn, type Filters } from '../../program/filters';
import { type ModuleCode, startModule } from '../artifact';
import { assembleModule } from '../assembler/module';
import { CALL_WORDS, type Linked, NOWHERE, type Placed, writeCall } from '../call';
import type { KernelCode } from '../kernels/kernel';
import { roundUp } from '../layers';
import { CACHE_LINE, createMemory, type Instance } from '../memory';

/** What writes weights, once there is a memory. */
export interface Loading {
  memory: ArrayBufferLike;
  /** The address of temporary memory. */
  spare: number;
  call(kernel: Linked, input: Partial<Placed>, output: Partial<Placed>): void;
}

function hashOf(code: Uint8Array): number {
  let hash = 0;
  for (let i = 0; i < code.length; i++) hash = (Math.imul(hash, 31) + (code[i] as number)) | 0;
  return hash;
}

function isSame(a: Uint8Array, b: Uint8Array): boolean {
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return a.length === b.length;
}

export class Linker {
  readonly #functions: { code: Uint8Array; hash: number }[] = [];
  readonly #constants: { at: number; words: Float32Array | Int32Array }[] = [];
  readonly #made = new Map<string, KernelCode>();
  readonly #loaders: { filters: Filters; load(loading: Loading): void }[] = [];
  /** No call may lie at address 0, which stands for warming up. */
  #free = CACHE_LINE;
  #spareBytes = 0;

  /** Layers of the same form share a function, which the browser then optimises once. */
  link({ code, weightBytes, constants }: KernelCode): Linked {
    const hash = hashOf(code);
    const found = this.#functions.findIndex((each) => each.hash === hash && isSame(each.code, code));
    const index = found < 0 ? this.#functions.push({ code, hash }) - 1 : found;
    const data = this.#free;
    let at = data + weightBytes;
    for (const words of constants) {
      this.#constants.push({ at, words });
      at += words.byteLength;
    }
    this.#free = roundUp(at, CACHE_LINE);
    return { index, data };
  }

  /** For a kernel that has the same weights and constants as one that is linked already. */
  linkVariant({ data }: Linked, { code }: KernelCode): Linked {
    return { ...this.link({ code, weightBytes: 0, constants: [] }), data };
  }

  /** For a kernel that depends on nothing but `form`, which need then be written just once. */
  linkCached(form: unknown[], write: () => KernelCode): Linked {
    const key = JSON.stringify(form);
    const kernel = this.#made.get(key) ?? write();
    this.#made.set(key, kernel);
    return this.link(kernel);
  }

  onLoad(filters: Filters, spareBytes: number, load: (loading: Loading) => void): void {
    this.#spareBytes = Math.max(this.#spareBytes, spareBytes);
    this.#loaders.push({ filters, load });
  }

  /** Weights are packed from the end of `file`, which shrinks as the memory fills. */
  async finish(
    isShared: boolean,
    file?: ShrinkableBuffer,
  ): Promise<{ code: ModuleCode; instance: Instance; free: number }> {
    const free = this.#free;
    const bodies = this.#functions.map((each) => each.code);
    const bytes = assembleModule(bodies, { isShared });
    const code = { bytes, lengths: bodies.map(({ length }) => length), isShared };
    const spare = free + roundUp(CALL_WORDS * 4, CACHE_LINE);
    const instance = await startModule(code, createMemory(spare + this.#spareBytes, isShared));
    const { memory, functions } = instance;

    const heap = new Int32Array(memory.buffer);
    for (const { at, words } of this.#constants) heap.set(new Int32Array(words.buffer), at / 4);
    const call: Loading['call'] = (kernel, input, output) => {
      writeCall(heap, free / 4, kernel, [0, 0], [0, 0], [{ ...NOWHERE, ...input }, NOWHERE, { ...NOWHERE, ...output }]);
      functions[kernel.index]?.(free, 0);
    };
    const loaders = this.#loaders.map(({ filters, load }) => ({ end: endIn(file, filters.weights), load }));
    for (const { end, load } of loaders.sort((a, b) => b.end - a.end)) {
      file?.resize(end);
      load({ memory: memory.buffer, spare, call });
    }
    file?.resize(0);
    return { code, instance, free };
  }
}
