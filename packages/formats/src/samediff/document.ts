import type { ElementType } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { invalid, type Value } from '@inferloom/graph/build';
import { decodedType } from '@inferloom/graph/tensor/bytes';
import { readElements, storedType } from '../dl4j/array';
import { Table } from '../flatbuffer-table';
import type { Shape } from '../shapes';
import { words } from '../tables';

// The numbers of the fields that are read, in ND4J's schema.
const GRAPH = { variables: 1, nodes: 2, losses: 6, training: 7 };
const VARIABLE = { id: 0, name: 1, type: 2, shape: 3, array: 4, role: 6 };
const NODE = {
  name: 1,
  properties: 4,
  inputs: 6,
  floats: 8,
  integers: 9,
  flags: 10,
  axes: 11,
  outputs: 15,
  op: 16,
  scalar: 18,
};
const PROPERTY = { name: 0, flags: 5 };
const ARRAY = { header: 0, elements: 1, type: 2, isBigEndian: 3 };
const PLACEHOLDER = 3;

/** By their numbers in the schema. */
const TYPES = words(`0 BOOL FLOAT8 HALF HALF2 FLOAT DOUBLE BYTE SHORT INT LONG UBYTE UINT16 UINT32 UINT64 QINT8 QINT16
  BFLOAT16`);

export interface Variable {
  name: string;
  isPlaceholder: boolean;
  typeCode: number;
  shape?: Shape;
  array?: Table;
}

/** Each operator gives its own meaning to the places in the lists. */
export interface Operation {
  name: string;
  /** In lower case. */
  op: string;
  sources: string[];
  results: string[];
  floats: number[];
  integers: number[];
  flags: boolean[];
  axes: number[];
  /** The names of the properties that are true. */
  switches: string[];
  scalarArray?: Table;
}

export interface Document {
  variables: Map<string, Variable>;
  operations: Operation[];
  /** The losses, and the placeholders of labels. */
  forTraining: string[];
}

const stored = (code: number) => storedType(TYPES[code] ?? (code === 50 ? 'UTF8' : `number ${code}`));

/** Engines lack most operators for doubles and halves, so all are computed as floats. */
export function computedType(code: number): ElementType {
  const type = decodedType(stored(code));
  return type.startsWith('float') ? 'float32' : type;
}

export function readArray(array: Table): Value {
  const [code, isBigEndian] = [array.number(ARRAY.type, 'int8'), !!array.number(ARRAY.isBigEndian, 'int8')];
  const header = array.numbers(ARRAY.header, 'int64');
  const { shape, data } = readElements(header, stored(code), array.bytes(ARRAY.elements), isBigEndian);
  return g.constant(computedType(code), shape, data as ArrayLike<number>);
}

/** A node's number, and that of one of its outputs. */
const idOf = (pair: Table | undefined): string => `${pair?.number(0, 'int32')}:${pair?.number(1, 'int32')}`;

function readVariable(table: Table): Variable {
  const shape = table.numbers(VARIABLE.shape, 'int64').map((length) => (length < 0 ? null : length));
  return {
    name: table.text(VARIABLE.name),
    isPlaceholder: table.number(VARIABLE.role, 'int8') === PLACEHOLDER,
    typeCode: table.number(VARIABLE.type, 'int8'),
    shape: table.has(VARIABLE.shape) ? shape : undefined,
    array: table.table(VARIABLE.array),
  };
}

function readOperation(table: Table, names: Map<string, string>): Operation {
  return {
    name: table.text(NODE.name),
    op: table.text(NODE.op).toLowerCase(),
    sources: table.tables(NODE.inputs).map((pair) => names.get(idOf(pair)) ?? `number ${idOf(pair)}`),
    results: table.texts(NODE.outputs),
    floats: table.numbers(NODE.floats, 'float64'),
    integers: table.numbers(NODE.integers, 'int64'),
    flags: table.numbers(NODE.flags, 'int8').map(Boolean),
    axes: table.numbers(NODE.axes, 'int32'),
    switches: table
      .tables(NODE.properties)
      .flatMap((each) => (each.bytes(PROPERTY.flags)[0] ? each.text(PROPERTY.name) : [])),
    scalarArray: table.table(NODE.scalar),
  };
}

export function parseDocument(bytes: Uint8Array): Document {
  const graph = Table.root(bytes, 'SameDiff graph');
  const listed = graph
    .tables(GRAPH.variables)
    .map((table) => [idOf(table.table(VARIABLE.id)), readVariable(table)] as const);
  if (listed.length === 0) invalid('it is not a SameDiff graph');
  const names = new Map(listed.map(([id, { name }]) => [id, name]));
  const labels: unknown = JSON.parse(graph.text(GRAPH.training) || '{}')?.dataSetLabelMapping;
  return {
    variables: new Map(listed.map(([, variable]) => [variable.name, variable])),
    operations: graph.tables(GRAPH.nodes).map((table) => readOperation(table, names)),
    forTraining: [...graph.texts(GRAPH.losses), ...(Array.isArray(labels) ? labels : [])],
  };
}
