import type { ModelInfo, Port, RowFilter, Tensors } from './model';
import type { Fingerprint } from './model-loading';

/** What a session has found to be fastest on this device, as plain data that may be kept for the next visit. */
export interface Tuning {
  choices: Record<string, unknown>;
  choose(key: string, choice: unknown): void;
  onChange?(): void;
}

/** A model loaded on one backend. */
export interface Session {
  inputs: Port[];
  outputs: Port[];
  /** Every input and output starts with a free batch dimension. */
  batched: boolean;
  /** Inputs already have the declared types and shapes. The outputs belong to the caller. */
  run(inputs: Tensors, outputs: readonly string[], signal?: AbortSignal, filters?: RowFilter[]): Promise<Tensors>;
  /** Set on WebGPU. */
  device?(): Promise<unknown>;
  /** It takes a tensor of pictures wherever those are, and reads back only what it must. */
  takesImages?: boolean;
  tuning?: Tuning;
  dispose(): Promise<void>;
}

export interface LoadedModel extends ModelInfo, Session {
  /** Set when a page and a server must agree on the model. */
  fingerprint?: Fingerprint;
}
