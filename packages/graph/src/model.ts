import { failure, type Port, type ValueRange } from '@inferloom/core';
import { ONNX_TYPES } from './element-types';
import type { DataFile, Graph, ValueInfo } from './graph';
import { simplify } from './passes/simplify';

/** A model in ONNX's encoding. */
export interface OnnxFile {
  bytes: Uint8Array;
  externalData: DataFile[];
}

/** A resizable buffer. Shrinking it gives memory back at once, where dropping it would wait for a collection. */
export interface ShrinkableBuffer extends ArrayBuffer {
  resize(length: number): void;
}

/** A graph as an engine gets it. To apply a pass, replace `graph`. */
export interface GraphModel {
  format: 'onnx';
  graph: Graph;
  /** The graph's tensors, with any other names and layouts that the format gives them. */
  inputs: Port[];
  outputs: Port[];
  /** Every input and output starts with the same free dimension. */
  batched: boolean;
  /** The ONNX file that it was read from. That stands for the model only while its `graph` is the model's. */
  source?: OnnxFile & { graph: Graph };
  /** This file's entry in the needs' `ranges`. */
  ranges?: Record<string, ValueRange>;
  /** The file that its weights lie in, if nothing reads that once an engine has taken the model. The engine may shrink it. */
  expendable?: ShrinkableBuffer;
}

/** Every format makes its model here, so all engines get the same simplified graph. */
export function graphModel(given: Graph): GraphModel {
  const graph = simplify(given);
  // Maps and sequences cannot be fetched.
  const outputs = graph.outputs.filter(({ type }) => type !== undefined);
  const leading = [...graph.inputs, ...outputs].map(({ shape }) => shape?.[0]);
  const batched = leading.every((length) => typeof length === 'string' && length === leading[0]);
  return { format: 'onnx', graph, inputs: graph.inputs.map(toPort), outputs: outputs.map(toPort), batched };
}

export function toPort({ name, type, shape }: ValueInfo): Port {
  if (typeof type === 'string')
    return { name, type, shape: shape?.map((length) => (typeof length === 'number' ? length : null)) };
  throw failure(
    'unsupported-model',
    `"${name}" is ${type ? `of ONNX element type ${type}` : 'not a tensor'}, which cannot be passed in or out.`,
    `Export the model with one of ${Object.keys(ONNX_TYPES).join(', ')} there.`,
  );
}
