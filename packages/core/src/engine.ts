import type { ModelInfo, Port, RowFilter, Tensors } from './model';

/** A model loaded on one backend. */
export interface Session {
  inputs: Port[];
  outputs: Port[];
  /** Every input and output starts with a free batch dimension. */
  batched: boolean;
  /** Inputs already have the declared types and shapes. The outputs belong to the caller. */
  run(inputs: Tensors, outputs: readonly string[], signal?: AbortSignal, filters?: RowFilter[]): Promise<Tensors>;
  /** Set on WebGPU. With `takesPictures`, it reads pictures that are on that device. */
  gpu?: { device(): Promise<unknown>; takesPictures: boolean };
  dispose(): Promise<void>;
}

export interface LoadedModel extends ModelInfo, Session {}
