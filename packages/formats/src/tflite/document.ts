// A .tflite file's tables as plain data. The numbers of the fields are those of TFLite's schema.fbs.

import type { WindowOptions } from '@inferloom/graph/build';
import { invalid } from '@inferloom/graph/errors';
import { Table } from '../flatbuffer-table';
import type { Shape } from '../shapes';
import { BUILTINS } from './builtins';

const MODEL = { codes: 1, subgraphs: 2, buffers: 4, metadata: 6, signatures: 7 };
const CODE = { oldBuiltin: 0, custom: 1, builtin: 3 };
const SUBGRAPH = { tensors: 0, inputs: 1, outputs: 2, operators: 3 };
const TENSOR = { shape: 0, type: 1, buffer: 2, name: 3, quantisation: 4, isState: 5, sparsity: 6, signature: 7 };
const QUANTISATION = { scales: 2, zeros: 3, details: 5, axis: 6 };
const OPERATOR = { code: 0, inputs: 1, outputs: 2, options: 4, customOptions: 5 };
const BUFFER = { data: 0, offset: 1, size: 2 };
const SIGNATURE = { inputs: 0, outputs: 1, name: 2, subgraph: 4 };
/** Of a signature's port, and of an entry of metadata. */
const ENTRY = { name: 0, index: 1 };

/** An integer stands for (integer − zero) × scale, with one pair in all or one for each index on the axis. */
export interface Quantisation {
  scales: number[];
  zeros: number[];
  axis: number;
  /** It is in blocks, or of a custom kind. */
  hasDetails: boolean;
}

export interface Tensor {
  name: string;
  typeCode: number;
  shape: number[];
  /** The shape with its free lengths. */
  signature: Shape;
  /** Empty unless it is a constant. */
  bytes: Uint8Array;
  /** A recurrent layer's. */
  isState: boolean;
  quantisation?: Quantisation;
  sparsity?: Table;
}

export interface Operation {
  /** Such as `CONV_2D`, or a custom operator's name. */
  op: string;
  /** With a gap for an optional one that is left out. */
  inputs: (Tensor | undefined)[];
  outputs: Tensor[];
  options?: Table;
  customOptions: Uint8Array;
  /** Replaces the window of a convolution that `withDilations` made. */
  window?: WindowOptions;
  /** For the operation that `withDecodedBoxes` added. */
  boxCoder?: BoxCoder;
}

/** How an SSD's offsets and scores are read. */
export interface BoxCoder {
  /** What divides the offsets of y, x, height and width. */
  scales: number[];
  isExponential: boolean;
  hasLogits: boolean;
  classes: number;
}

export interface Subgraph {
  tensors: Tensor[];
  inputs: Tensor[];
  outputs: Tensor[];
  /** In the order that they run. */
  operations: Operation[];
}

export interface Signature {
  name: string;
  subgraph: number;
  /** Names, with the index of the tensor that each stands for. */
  inputs: [string, number][];
  outputs: [string, number][];
}

export interface Document {
  subgraph(index: number): Subgraph;
  signatures: Signature[];
  /** The FlatBuffer that describes the model's inputs and outputs. */
  metadata?: Uint8Array;
}

export const itemAt = <T>(items: T[], index: number, what: string): T =>
  items[index] ?? invalid(`it has no ${what} ${index}`);

/** A large model keeps its weights after the FlatBuffer. */
function readBuffer(table: Table, file: Uint8Array): Uint8Array {
  const [offset, size] = [table.number(BUFFER.offset, 'int64'), table.number(BUFFER.size, 'int64')];
  if (offset <= 1) return table.bytes(BUFFER.data);
  return size >= 0 && offset + size <= file.length ? file.subarray(offset, offset + size) : invalid('it is cut off');
}

/** The field for the number was once a byte, and a file may have either. */
function operatorName(table: Table): string {
  const code = Math.max(table.number(CODE.oldBuiltin, 'int8'), table.number(CODE.builtin, 'int32'));
  const name = BUILTINS[code] ?? `number ${code}`;
  return name === 'CUSTOM' ? table.text(CODE.custom) : name;
}

function readQuantisation(table: Table): Quantisation | undefined {
  const [scales, hasDetails] = [table.numbers(QUANTISATION.scales, 'float32'), table.has(QUANTISATION.details)];
  const [zeros, axis] = [table.numbers(QUANTISATION.zeros, 'int64'), table.number(QUANTISATION.axis, 'int32')];
  return scales.some(Boolean) || hasDetails ? { scales, zeros, axis, hasDetails } : undefined;
}

function readTensor(table: Table, buffers: Uint8Array[]): Tensor {
  const [shape, signature] = [table.numbers(TENSOR.shape, 'int32'), table.numbers(TENSOR.signature, 'int32')];
  const [buffer, quantisation] = [table.number(TENSOR.buffer, 'int32'), table.table(TENSOR.quantisation)];
  return {
    name: table.text(TENSOR.name),
    typeCode: table.number(TENSOR.type, 'int8'),
    shape,
    signature: signature.length > 0 ? signature.map((length) => (length < 0 ? null : length)) : shape,
    bytes: buffer === 0 ? new Uint8Array() : itemAt(buffers, buffer, 'buffer'),
    isState: table.flag(TENSOR.isState),
    quantisation: quantisation && readQuantisation(quantisation),
    sparsity: table.table(TENSOR.sparsity),
  };
}

function readSubgraph(table: Table, buffers: Uint8Array[], names: string[]): Subgraph {
  const tensors = table.tables(SUBGRAPH.tensors).map((each) => readTensor(each, buffers));
  const tensorAt = (index: number): Tensor => itemAt(tensors, index, 'tensor');
  const operations = table.tables(SUBGRAPH.operators).map((each) => ({
    op: itemAt(names, each.number(OPERATOR.code, 'int32'), 'operator code'),
    inputs: each.numbers(OPERATOR.inputs, 'int32').map((index) => (index === -1 ? undefined : tensorAt(index))),
    outputs: each.numbers(OPERATOR.outputs, 'int32').map(tensorAt),
    options: each.table(OPERATOR.options),
    customOptions: each.bytes(OPERATOR.customOptions),
  }));
  const listed = (field: number): Tensor[] => table.numbers(field, 'int32').map(tensorAt);
  return { tensors, operations, inputs: listed(SUBGRAPH.inputs), outputs: listed(SUBGRAPH.outputs) };
}

const entriesOf = (table: Table, field: number): [string, number][] =>
  table.tables(field).map((each) => [each.text(ENTRY.name), each.number(ENTRY.index, 'int32')]);

export function parseDocument(bytes: Uint8Array): Document {
  const model = Table.root(bytes, 'TFLite model');
  const buffers = model.tables(MODEL.buffers).map((table) => readBuffer(table, bytes));
  const names = model.tables(MODEL.codes).map(operatorName);
  const metadata = new Map(entriesOf(model, MODEL.metadata)).get('TFLITE_METADATA');
  return {
    subgraph: (index) => readSubgraph(itemAt(model.tables(MODEL.subgraphs), index, 'subgraph'), buffers, names),
    signatures: model.tables(MODEL.signatures).map((table) => ({
      name: table.text(SIGNATURE.name),
      subgraph: table.number(SIGNATURE.subgraph, 'int32'),
      inputs: entriesOf(table, SIGNATURE.inputs),
      outputs: entriesOf(table, SIGNATURE.outputs),
    })),
    metadata: metadata === undefined ? undefined : buffers[metadata],
  };
}
