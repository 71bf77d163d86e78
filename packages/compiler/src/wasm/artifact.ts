import type { Program } from '../program/program';
import type { Linked, Placed } from './call';
import type { Layer, StoredMap } from './layers';
import { type Instance, instantiate } from './memory';

/** A layer and its code. */
export interface Stage {
  layer: Layer;
  /** One, unless the layer has parts or steps. */
  kernels: Linked[];
  /** Takes the import's place when the input is given as pixels. */
  pixels?: Linked;
  /** Takes the kernel's place in a careful plan. */
  careful?: Linked;
  /** The kernel with tiles of one pixel fewer, for a share that its own would not fill. */
  narrow?: Linked;
  border?: Linked;
  /** Roughly the multiply-adds that one output pixel costs. */
  cost: number;
  weightBytes: number;
  /** Set when a call's share counts pixels, not rows. */
  tilePixels?: number;
  /** What a call needs of its thread's own memory. */
  scratchBytes?: number;
}

export type Linking = Omit<Stage, 'layer'>;

export interface ModuleCode {
  bytes: Uint8Array<ArrayBuffer>;
  /** The length of each function. */
  lengths: number[];
  /** Whether it imports a shared memory, which threads need and only an isolated page has. */
  isShared: boolean;
}

/** A segment laid out for one shape of each root. It is plain data, so it can go to a helper. */
export interface Plan {
  /** The tasks and their calls, which go at `at`. */
  words: Int32Array;
  tasks: number;
  at: number;
  /** Where the first thread's scratch memory starts, and how much each has. */
  scratch: number;
  scratchBytes: number;
  /** Where each root's tensor goes, or its recipe and pixels. */
  inputs: number[];
  results: (Placed & { batch: number })[];
  /** The memory that its maps take, and all that it needs. */
  mapBytes: number;
  end: number;
}

/** All that a session needs but the weights. The layers of its program have no weights, and no epilogues. */
export interface Executable {
  program: Program<StoredMap>;
  stages: Stage[];
  slide: Linked;
  code: ModuleCode;
  /** Where the weights end and feature maps may go. */
  free: number;
  /** Runs add to these, so that an artifact which is stored after one spares the next visit their planning. */
  plans: Map<string, Plan>;
}

/**
 * Relaxed SIMD differs between processors (see emit/target.ts), so an artifact is right only on the kind of processor
 * and with the version of the library that emitted it.
 */
export interface WasmArtifact extends Executable {
  /** The start of the module's memory. */
  weights: Uint8Array;
}

/** An artifact whose weights are copied out a part at a time, so that they are never in memory twice. */
export interface ArtifactInParts {
  executable: Executable;
  weights: { length: number; slice(start: number, end: number): Uint8Array };
}

/**
 * V8 optimises a function once it has jumped over about 13 MB of its own code. Spending that in an idle
 * loop lets another core optimise while this one writes weights, where it would else slow the first runs.
 */
const WARM_UP_BYTES = 13_000_000;

/** Compiles and instantiates the module. */
export async function startModule({ bytes, lengths }: ModuleCode, memory: WebAssembly.Memory): Promise<Instance> {
  const instance = instantiate(await WebAssembly.compile(bytes), memory);
  for (const [index, length] of lengths.entries()) instance.functions[index]?.(0, WARM_UP_BYTES / length);
  return instance;
}
