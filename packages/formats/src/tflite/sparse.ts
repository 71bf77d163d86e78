// A sparse tensor is cut into blocks, which adds an axis for each that is cut. Its axes are then walked in a given
// order, and each level of that walk is either dense or in compressed rows (CSR).

import { sizeOf } from '@inferloom/core';
import { invalid } from '@inferloom/graph/errors';
import type { NumberArray } from '@inferloom/graph/tensor/view';
import type { Table } from '../flatbuffer-table';

const SPARSITY = { order: 0, blocked: 1, levels: 2 };
/** Each list is a union, whose kind is in the field before it. */
const LEVEL = { isCompressed: 0, length: 1, starts: 3, indices: 5 };
const INDEX_TYPES = [undefined, 'int32', 'uint16', 'uint8'] as const;

interface Level {
  length: number;
  /** In the dense tensor. */
  stride: number;
  /** Row `i` has the indices from `starts[i]` to `starts[i + 1]`. */
  rows?: { starts: number[]; indices: number[] };
}

const damaged = (): never => invalid('the indices of a sparse tensor do not suit its shape or its values');

function listAt(level: Table, field: number): number[] {
  const type = INDEX_TYPES[level.number(field - 1, 'uint8')] ?? damaged();
  return level.table(field)?.numbers(0, type) ?? damaged();
}

function levelsOf(sparsity: Table, shape: number[]): Level[] {
  const [order, blocked] = [sparsity.numbers(SPARSITY.order, 'int32'), sparsity.numbers(SPARSITY.blocked, 'int32')];
  const tables = sparsity.tables(SPARSITY.levels);
  if (blocked.length > shape.length || order.length !== shape.length + blocked.length) damaged();
  if (new Set(order).size !== tables.length || order.length !== tables.length) damaged();
  const axes = shape.map((length, axis) => ({ length, stride: sizeOf(shape.slice(axis + 1)) }));
  for (const axis of blocked) {
    const { length, stride } = axes[axis] ?? damaged();
    const block = tables[order.indexOf(axes.length)]?.number(LEVEL.length, 'int32') ?? 0;
    if (block < 1 || length % block !== 0) damaged();
    axes[axis] = { length: length / block, stride: stride * block };
    axes.push({ length: block, stride });
  }
  return tables.map((table, at) => ({
    ...(axes[order[at] as number] ?? damaged()),
    rows: table.flag(LEVEL.isCompressed)
      ? { starts: listAt(table, LEVEL.starts), indices: listAt(table, LEVEL.indices) }
      : undefined,
  }));
}

/** Writes the stored values to their places in `dense`. */
export function scatter(sparsity: Table, shape: number[], values: NumberArray, dense: NumberArray): void {
  const levels = levelsOf(sparsity, shape);
  let written = 0;
  function walk(depth: number, row: number, place: number): void {
    const level = levels[depth];
    if (!level) {
      dense[place] = values[written++] ?? damaged();
      return;
    }
    const { length, stride, rows } = level;
    const start = rows ? (rows.starts[row] ?? damaged()) : row * length;
    const end = rows ? (rows.starts[row + 1] ?? damaged()) : start + length;
    if (end - start > length) damaged();
    for (let at = start; at < end; at++) {
      const index = rows ? (rows.indices[at] ?? -1) : at - start;
      if (index < 0 || index >= length) damaged();
      walk(depth + 1, at, place + index * stride);
    }
  }
  if (dense.length > 0) walk(0, 0, 0);
  if (written !== values.length) damaged();
}
