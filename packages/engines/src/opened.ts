import type { ArtifactInParts } from '@inferloom/compiler/wasm/artifact';
import type { Session } from '@inferloom/core';

export type Backend = 'webgpu' | 'wasm' | 'cpu' | 'cuda' | 'tensorrt' | 'dml' | 'coreml';
export type EngineName = 'compiled' | 'onnxruntime-web' | 'onnxruntime-node' | 'tfjs';

export interface Threads {
  /** CPU threads that run the model. */
  threads: number;
  threadsReason: string;
}

export interface ThreadedSession extends Session {
  /** Set when it did not get its engine's threads. */
  threads?: Threads;
  /** What its engine's `artifacts` can load again. */
  artifact?: ArtifactInParts;
  /** How far its outputs may rightly be from the CPU's, as a share of their length. */
  mostError?: number;
}

/** What runs a model, and why. */
export interface ModelBackend extends Threads {
  name: Backend;
  engine: EngineName;
  reason: string;
  /** Set when the machine has a GPU that could not be used as it should: why, and what to install. */
  notice?: string;
}

export interface Opened {
  session: ThreadedSession;
  backend: ModelBackend;
  /** It may yet move to the GPU. `onMove` is then told of the session that runs it, and again if it moves back. */
  isOnTrial?: boolean;
  onMove?(now: Opened): void;
}
