// What a server asks of the workers that run its pipelines.
import type { Fields, Fingerprint, ModelInfo, Signature, TensorSpecs, Tensors, Timings } from '@inferloom/core';
import type { Rows, RowsDescription, ScoredRows } from '@inferloom/tables/rows/columns';
import type { BackendInfo } from '../api';
import type { SourceInfo } from '../offload/source';

/** What one request may make a worker hold. */
export interface WorkLimits {
  /** Of all its pictures together. */
  maxPixels: number;
  /** Of all its tensors together, in the types that they are read as. */
  maxTensorBytes: number;
  /** Of one `forEach`. */
  maxItems: number;
  /** Of its JSON. */
  maxNesting: number;
  maxValues: number;
}

export interface Hosting {
  limits: WorkLimits;
  /** The most items in a batch that joins requests. */
  maxBatch: number;
  /** Loads only the steps with `runOn: server` or `auto`. */
  offloadOnly?: boolean;
}

export interface HostedModel extends ModelInfo {
  fingerprint: Fingerprint;
  source: SourceInfo;
}

export interface HostedPart extends Signature {
  id: string;
  step: string;
}

export interface Description {
  name?: string;
  inputs: Fields;
  outputs: Fields;
  /** The types and shapes of those that are tensors, as far as the steps tell them. */
  tensors: { inputs: TensorSpecs; outputs: TensorSpecs };
  backend: BackendInfo;
  notices: string[];
  models: Record<string, HostedModel>;
  /** Every step and group that a page may offload. */
  parts: HostedPart[];
}

/** A config as a page gets it, and the files that it names, by their paths from it. */
export interface Handout {
  config: Record<string, unknown>;
  files: Record<string, Uint8Array>;
}

export interface Served<Outputs> {
  outputs: Outputs;
  timings: Omit<Timings, 'totalMs'>;
}

export interface HostCalls {
  describe: [request: object, reply: Description];
  handOut: [request: object, reply: Handout];
  /** An image is the bytes of a file, or pixels. A string is never read as a path or a URL. */
  run: [request: { inputs: Record<string, unknown> }, reply: Served<Record<string, unknown>>];
  model: [request: { model: string; inputs: Tensors; outputs?: string[] }, reply: Served<Tensors>];
  describeRows: [request: object, reply: RowsDescription];
  /** For the user's own tables, never for a server's requests: a string may be a picture's path. */
  rows: [request: { rows: Rows }, reply: ScoredRows];
  /** Both ways in the binary form, which the worker reads and writes. */
  part: [request: { id: string; body: Uint8Array }, reply: Served<Uint8Array>];
}

export type HostCall<Kind extends keyof HostCalls = keyof HostCalls> = {
  [Each in Kind]: { kind: Each } & HostCalls[Each][0];
}[Kind];

/** One worker with one pipeline. */
export interface HostedWorker {
  /** After an abort it settles when the worker has let go of the work. */
  call<Kind extends keyof HostCalls>(call: HostCall<Kind>): { reply: Promise<HostCalls[Kind][1]>; cancel(): void };
  /** `false` once it has died. */
  readonly isOpen: boolean;
  readonly endedWith: unknown;
  dispose(): Promise<void>;
}

/** What a server is given to run its pipelines with. */
export interface Runtime {
  /** How many threads the machine runs at once. */
  cores: number;
  memoryBytes: number;
  /** @internal Loads a config in a new worker. Given what the `first` start gave, it loads the same config and cached models. */
  start(
    config: unknown,
    options: object,
    hosting: Hosting | undefined,
    first?: { configText?: string },
  ): Promise<{ worker: HostedWorker; configText?: string }>;
}
