import type { Executable } from '@inferloom/compiler/wasm/artifact';
import type { ModelNeeds, Session } from '@inferloom/core';
import type { Runnable } from '@inferloom/formats/runnable';

export interface Engine<Model extends Runnable = Runnable> {
  open(model: Model, needs?: ModelNeeds): Promise<Session>;
  /** For an engine whose sessions have an `artifact`. */
  artifacts?: {
    /** All that its artifacts depend on besides the model and the build: threads, and the processor's features. */
    form: unknown;
    load(executable: Executable, fill: (weights: Uint8Array) => Promise<void>): Promise<Session>;
  };
}
