// The one form of a model that formats, passes, the compiler and ONNX Runtime share. It is plain data, and is never
// changed in place: a pass returns a new graph that shares what it did not touch, or the same graph if it did nothing.
import type { ElementType } from '@inferloom/core';

/** A number is one of ONNX's other element types, such as bfloat16, which only passes through. */
export type DataType = ElementType | number;

/** A length, the name of a free length, or `null` for one that is not known. Equal names are equal lengths. */
export type Dimension = number | string | null;

/** Encoded parts of the source file that have no meaning here. Only that format's writer reads them, to put them back. */
export type Extra = Uint8Array[];

/** What is declared of a value. A sequence or a map has no `type`, and a tensor of unknown rank has no `shape`. */
export interface ValueInfo {
  name: string;
  type?: DataType;
  shape?: Dimension[];
  extra?: Extra;
}

/** A tensor that is known at load. Read it with the functions of `constants.ts`. */
export interface Constant {
  type: DataType;
  shape: number[];
  /** Little-endian elements. They may be an unaligned view of the model's file, so never change or keep them. */
  bytes?: Uint8Array;
  /** In place of `bytes`, for float32 weights that stay quantised until they are read. */
  blocks?: QuantisedBlocks;
  /** The file that `bytes` is a view of, if it is not the model's main file. */
  file?: DataFile;
  extra?: Extra;
}

/** An element is (code − zero) × scale, with one scale and one zero for each `size` codes along `axis`. */
export interface QuantisedBlocks {
  codes: Constant;
  scales: Constant;
  zeros?: Constant;
  axis: number;
  size: number;
}

export interface DataFile {
  path: string;
  data: Uint8Array;
}

/** A bare number is an integer. `bigint` and `bigints` are for integers that a number would round. */
export type Attribute =
  | number
  | number[]
  | string
  | { float: number }
  | { floats: number[] }
  | { strings: string[] }
  | { bigint: bigint }
  | { bigints: bigint[] }
  | { tensor: Constant }
  | { graph: Subgraph }
  | { opaque: Extra };

export type Attributes = Record<string, Attribute>;

/** An operator, with ONNX's meaning at the graph's `opset`. */
export interface Node {
  /** Such as `Conv`. An operator of another domain is named in full, as in `com.microsoft.FusedConv`. */
  op: string;
  /** Absent for ONNX's standard operators. */
  domain?: string;
  /** The names of values. An optional one that is left out is the empty string. */
  inputs: string[];
  outputs: string[];
  attributes: Attributes;
  extra?: Extra;
}

/** The body of an If, a Loop or a Scan. It may also read the values of the graphs around it, by name. */
export interface Subgraph {
  inputs: ValueInfo[];
  outputs: ValueInfo[];
  /** In the order that they run. */
  nodes: Node[];
  /** Two names may share one constant. */
  constants: Map<string, Constant>;
  /** What the source declares of the values between nodes, which may be nothing. */
  declared: ValueInfo[];
  extra?: Extra;
}

export interface Graph extends Subgraph {
  /** The version of ONNX's standard operators, or 0 if the graph imports none. */
  opset: number;
  /** The version of each other domain. */
  domains: Record<string, number>;
  metadata: Record<string, string>;
  /** The version of the source file's format, and its parts outside the graph, such as local functions. */
  fileVersion?: number;
  fileExtra?: Extra;
}
