import type { GraphModel } from '@inferloom/graph/model';

/** A model that TensorFlow.js runs from its own description. */
export interface TfjsModel {
  format: 'tfjs';
  kind: 'graph' | 'layers';
  /** The content of `model.json`. */
  json: Record<string, unknown>;
  weightSpecs: unknown[];
  weightData: Uint8Array[];
}

/** A model in one of the forms that engines open. Every format is read into one of these. */
export type Runnable = GraphModel | TfjsModel;
