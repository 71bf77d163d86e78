import type { Program } from '../program/program';

/**
 * A program whose layers are `GpuLayer`s, and the weights of its matrix products. It suits every adapter, since WGSL is
 * written as it loads, for the tiling that the device prefers.
 */
export interface GpuArtifact<Matrix = Uint8Array> {
  program: Program;
  matrices: Matrix[];
}

/** Weights that are packed only as they go to the device, so that they are never all in memory twice. */
export interface LazyMatrix {
  length: number;
  /** What it leaves out at the end is zeros. */
  pack(): Uint8Array;
}
