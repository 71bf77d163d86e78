import type { Session } from '@inferloom/core';
import type { Program } from './program/program';

/**
 * Turns programs into code for one kind of device. An `Artifact` is that code with its packed weights, as plain data
 * that can be stored, and loaded later without the model's file or the compiler.
 */
export interface Backend<Artifact> {
  /** Rejects with `unsupported-model` if the device cannot run the program well. It does not change the program. */
  emit(program: Program): Promise<Emitted<Artifact>>;
  load(artifact: Artifact): Promise<Session>;
}

/** A program whose weights are already packed in the device's memory, so that a first load copies nothing. */
export interface Emitted<Artifact> {
  /** Call it once: the session takes over that memory. */
  load(): Promise<Session>;
  /** Copies the weights out, before or after `load`. */
  toArtifact(): Artifact;
}
