import type { ModelNeeds, Port, RowFilter, Tensors, ValueRange } from './model';
import type { FingerprintedModel } from './model-loading';

export interface OnnxProgram {
  format: 'onnx';
  bytes: Uint8Array;
  externalData: { path: string; data: Uint8Array }[];
  inputs: Port[];
  outputs: Port[];
  batched: boolean;
  /** This file's entry in the needs' `ranges`. */
  ranges?: Record<string, ValueRange>;
}

export interface TfjsProgram {
  format: 'tfjs';
  kind: 'graph' | 'layers';
  /** The content of `model.json`. */
  json: Record<string, unknown>;
  weightSpecs: unknown[];
  weightData: Uint8Array[];
}

/** A model in one of the forms that engines run. Every other format is translated to one of these. */
export type Program = OnnxProgram | TfjsProgram;

/** A program loaded on one backend. */
export interface Session {
  inputs: Port[];
  outputs: Port[];
  /** Every input and output starts with a free batch dimension. */
  batched: boolean;
  /** Inputs already have the declared types and shapes. The outputs belong to the caller. */
  run(inputs: Tensors, outputs: readonly string[], signal?: AbortSignal, filters?: RowFilter[]): Promise<Tensors>;
  /** Set on WebGPU. With `takesImages`, it reads images that are on that device. */
  gpu?: { device(): Promise<unknown>; takesImages: boolean };
  dispose(): Promise<void>;
}

export interface Engine<P extends Program = Program> {
  open(program: P, needs?: ModelNeeds): Promise<Session>;
}

export interface LoadedModel extends FingerprintedModel, Session {}
