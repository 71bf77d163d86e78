import type { ElementType } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { count, type Dim, unsupported, type Value } from '@inferloom/graph/build';
import { constantOf } from '@inferloom/graph/constants';
import { ONNX_TYPES } from '@inferloom/graph/element-types';
import type { Attribute } from '@inferloom/graph/graph';

/**
 * Every value is a float64 or bool matrix, with a row for each record or one row for all. NaN stands for missing.
 * Only operators that ONNX Runtime has for float64, natively and in WASM, are used.
 */
export type Operand = Value | number;

export const MISSING = Number.NaN;
const MAX_CELLS = 2 ** 24;

export const lift = (operand: Operand): Value =>
  typeof operand === 'number' ? g.constant('float64', [1, 1], [operand]) : operand;
export const rowsOf = ({ shape }: Value): Dim => shape[0] as Dim;
export const widthOf = ({ shape }: Value): number => shape[1] as number;

export const operator =
  (op: string) =>
  (...operands: Operand[]): Value =>
    g.emit(op, operands.map(lift));

export const add = operator('Add');
export const subtract = operator('Sub');
export const multiply = operator('Mul');
export const divide = operator('Div');
export const power = operator('Pow');
export const negate = operator('Neg');
export const abs = operator('Abs');
export const exp = operator('Exp');
export const log = operator('Log');
export const sqrt = operator('Sqrt');
export const floor = operator('Floor');
export const ceil = operator('Ceil');
export const sin = operator('Sin');
export const cos = operator('Cos');
export const tanh = operator('Tanh');
export const where = operator('Where');
export const equal = operator('Equal');
export const less = operator('Less');
export const atMost = operator('LessOrEqual');
export const isMissing = operator('IsNaN');
export const and = operator('And');
export const or = operator('Or');
export const not = operator('Not');

export const cast = (value: Value, type: ElementType = 'float64'): Value =>
  g.emit('Cast', [value], { to: ONNX_TYPES[type] });
/** Rounds to the nearest float32. */
export const toSingle = (value: Value): Value => cast(cast(value, 'float32'));

export const round = (x: Value): Value => floor(add(x, 0.5));
export const orElse = (value: Value, replacement: Operand): Value =>
  Number.isNaN(replacement) ? value : where(isMissing(value), replacement, value);
export const missingWith = (source: Value, result: Operand): Value => where(isMissing(source), MISSING, result);
export const raised = (value: Value, exponent: number): Value => (exponent === 1 ? value : power(value, exponent));

/** It keeps NaN, which Min and Max need not. */
export function clamp(value: Value, least: number, most: number): Value {
  const above = least > -Infinity ? where(less(value, least), least, value) : value;
  return most < Infinity ? where(less(most, above), most, above) : above;
}

/** Allocates a table, within a limit, since both lengths come from the file. */
export function cells(rows: number, columns: number): Float64Array {
  if (rows * columns > MAX_CELLS) unsupported(`a table of ${rows} by ${columns}, over ${MAX_CELLS} numbers,`);
  return new Float64Array(rows * columns);
}

export const row = (numbers: ArrayLike<number>): Value => g.constant('float64', [1, numbers.length], numbers);
export const matrix = (numbers: ArrayLike<number>, width: number): Value =>
  g.constant('float64', [numbers.length / width, width], numbers);

/** Gemm, since the runtime would fold a scale beside a MatMul into a float32. */
export const times = (value: Value, weights: Value): Value => g.emit('Gemm', [value, weights]);

/** Side by side. `zeros` is a column with a row for each record. */
export function concatColumns(values: Value[], zeros: Value): Value {
  const parts = values.map((value) => (rowsOf(value) === 1 ? add(value, zeros) : value));
  return parts.length > 1 ? g.emit('Concat', parts, { axis: 1 }) : (parts[0] ?? zeros);
}

export const columns = (value: Value, indices: number[]): Value =>
  g.emit('Gather', [value, g.integers(indices)], { axis: 1 });
export const columnAt = (value: Value, index: number): Value => columns(value, [index]);

export const rowSum = (value: Value): Value => g.emit('ReduceSum', [value, g.integers([1])]);
export const rowMax = (value: Value): Value => g.emit('ReduceMax', [value], { axes: [1] });
export const normalisedRows = (value: Value): Value => divide(value, rowSum(value));
export const softmax = (value: Value): Value => missingWith(rowSum(value), g.emit('Softmax', [value], { axis: 1 }));
export const oneHot = (index: Value, width: number): Value => cast(equal(index, row(count(width))));

/** The place of each row's largest element: the first of equals, and missing if any is. */
export function largest(value: Value): Value {
  return missingWith(rowSum(value), cast(g.emit('ArgMax', [value], { axis: 1 })));
}

/** The sum of the rows of `table` that each row of `indices` names. No index may be missing. */
export function sumOfRows(table: Value, indices: Value): Value {
  const picked = g.emit('Gather', [table, cast(indices, 'int64')]);
  return g.emit('ReduceSum', [picked, g.integers([1])], { keepdims: 0 });
}

/** An attribute that holds float64 numbers. */
export const doubles = (numbers: number[]): Attribute => ({
  tensor: constantOf('float64', [numbers.length], Float64Array.from(numbers)),
});

/** Each element's entry in a hash table. NaN may be a key. */
export function lookUp(value: Value, entries: Iterable<readonly [number, number]>, otherwise: number): Value {
  const table = new Map([[MISSING, otherwise], ...entries]);
  return g.emit('ai.onnx.ml.LabelEncoder', [value], {
    keys_tensor: doubles([...table.keys()]),
    values_tensor: doubles([...table.values()]),
    default_tensor: doubles([otherwise]),
  });
}

export function isAmong(value: Value, members: number[]): Value {
  const ones = members.map((member) => [member, 1] as const);
  return less(0, lookUp(value, ones, 0));
}

/** Pairwise, so that a long list makes a shallow graph. */
export function fold(values: Value[], combine: (a: Value, b: Value) => Value): Value {
  if (values.length === 1) return values[0] as Value;
  const half = values.length >> 1;
  return combine(fold(values.slice(0, half), combine), fold(values.slice(half), combine));
}
