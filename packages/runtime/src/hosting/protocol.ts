// What a server asks of the workers that run its pipelines.
import type { Fields, Fingerprint, ModelInfo, Signature, TensorSpecs, Tensors, Timings } from '@inferloom/core';
import type { BackendInfo } from '../api';
import type { Caller, PendingCall } from '../calls';
import type { SourceInfo } from '../offload/source';

/** What one request may make a worker hold. */
export interface WorkLimits {
  /** Of all its images together. */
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
export interface SharedFiles {
  config: Record<string, unknown>;
  files: Record<string, Uint8Array>;
}

export interface Timed<Outputs> {
  outputs: Outputs;
  timings: Omit<Timings, 'totalMs'>;
}

/** The calls that a server makes. Each takes at most one argument. */
export interface HostingCalls {
  describe(): Description;
  sharedFiles(): SharedFiles;
  /** An image is the bytes of a file, or pixels. A string is never read as a path or a URL. */
  runRequest(inputs: Record<string, unknown>): Timed<Record<string, unknown>>;
  /** The size at which the pipeline sees the image that is this input, after its EXIF orientation. */
  imageSize(request: { input: string; image: unknown }): Timed<{ width: number; height: number }>;
  runModel(request: { model: string; inputs: Tensors; outputs?: string[] }): Timed<Tensors>;
  /** The body and the result are in the binary form, which the worker reads and writes. */
  runPart(request: { id: string; body: Uint8Array }): Timed<Uint8Array>;
}

export type { PendingCall };

/** One worker with one pipeline. A pack that adds calls to the worker gives their interface as `Calls`. */
export interface HostedWorker<Calls = HostingCalls> extends Caller<Calls> {
  dispose(): Promise<void>;
}

/** What a server is given to run its pipelines with. */
export interface Runtime {
  /** How many threads the machine runs at once. */
  cores: number;
  memoryBytes: number;
  /** @internal */
  start: StartHosted;
}

/** Loads a config in a new worker. Given what the `first` start returned, it loads the same config and cached models. */
export type StartHosted<Calls = HostingCalls> = (
  config: unknown,
  options: object,
  hosting: Hosting | undefined,
  first?: { configText?: string },
) => Promise<{ worker: HostedWorker<Calls>; configText?: string }>;
