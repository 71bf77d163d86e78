// Gathers a table's rows into columns.
import { describeValue, failure, type InferloomError } from '@inferloom/core';
import type { Batch, Column, Missing } from './batch';
import { MAX_ELEMENTS, MAX_WIDTH } from './limits';
import { type ColumnPlan, isList, isMissing, type Plan } from './plan-columns';

export interface CellRules {
  /** `undefined` for text that is no number. */
  parse(text: string): number | undefined;
  /** What a missing number stands for, unless it is a label. */
  missing?: Missing;
  placeOf(row: number): string;
}

export interface Collector {
  /** With `numbers`, a cell that is a number is an index in that. */
  add(cells: ArrayLike<unknown>, numbers?: Float64Array): void;
  finish(): Batch;
}

interface ColumnReader {
  place: number;
  /** Gives the room that the cell takes, counted in numbers. */
  add(cell: unknown, row: number): number;
  finish(): Column;
}

/** A string and its pointer take about the memory of so many numbers. */
const TEXT_SIZE = 16;
/** Other words that stand for no number, such as "none", may well be classes. */
const NO_LABEL = /^(\?|#?n\/?a|<NA>|\\N|nan|null)$/i;

export function collectRows(plan: Plan, rules: CellRules): Collector {
  const readers = [...plan.columns, plan.label].map((column) =>
    (column.kind === 'text' ? textReader : numberReader)(column, column === plan.label, rules),
  );
  let [count, size] = [0, 0];
  return {
    add(cells, numbers) {
      for (const reader of readers) {
        const cell = cells[reader.place];
        size += reader.add(numbers && typeof cell === 'number' ? numbers[cell] : cell, count);
      }
      if (size > MAX_ELEMENTS) {
        const reason = `At ${rules.placeOf(count)}, the table is over the limit of ${MAX_ELEMENTS} numbers.`;
        throw failure('over-limit', reason, 'Use fewer rows or columns, or train on Spark.');
      }
      count++;
    },
    finish() {
      const columns = readers.map((reader) => reader.finish());
      return { count, label: columns.pop() as Column, columns, missing: rules.missing, placeOf: rules.placeOf };
    },
  };
}

function refusal({ name }: ColumnPlan, isLabel: boolean, { placeOf }: CellRules) {
  return (row: number, what: string, remedy: string): InferloomError =>
    failure('invalid-input', `In ${placeOf(row)}, ${isLabel ? 'the label' : 'column'} "${name}" ${what}.`, remedy);
}

function textReader(column: ColumnPlan, isLabel: boolean, rules: CellRules): ColumnReader {
  const { name, place, isDeclared } = column;
  const refuse = refusal(column, isLabel, rules);
  const texts: string[] = [];
  return {
    place,
    add(cell, row) {
      if (typeof cell === 'object' && cell !== null)
        throw refuse(row, `is ${describeValue(cell)}`, 'Give a number or text, or add the column to "ignore".');
      const text = isLabel
        ? String(cell ?? '')
            .trim()
            .normalize()
        : String(cell ?? '');
      if (isLabel && !isDeclared && NO_LABEL.test(text))
        throw refuse(row, `is "${text}"`, 'Give it one, or add the column to "categories" if that is a class.');
      texts.push(text);
      return TEXT_SIZE;
    },
    finish: () => ({ name, texts }),
  };
}

function numberReader(column: ColumnPlan, isLabel: boolean, rules: CellRules): ColumnReader {
  const { name, place, kind } = column;
  const refuse = refusal(column, isLabel, rules);
  let numbers: Float32Array | Float64Array = new Float64Array();
  let [length, width] = [0, kind === 'number' ? 1 : 0];

  function toNumber(cell: unknown, row: number): number {
    const isPlain = typeof cell === 'number' || typeof cell === 'boolean' || typeof cell === 'bigint';
    const value = isPlain ? Number(cell) : typeof cell === 'string' ? rules.parse(cell) : undefined;
    if (value !== undefined && !Number.isNaN(value)) return value;
    if (!isMissing(cell)) {
      const remedy = `Correct it, or add the column to "categories"${isLabel ? '' : ' or "ignore"'}.`;
      throw refuse(row, `has ${describeValue(cell)}, which is not a number`, remedy);
    }
    if (!isLabel && rules.missing !== undefined) return rules.missing === 'mean' ? Number.NaN : rules.missing;
    const others = isLabel
      ? 'or leave the row out'
      : 'set "missing" to mean or a number, or add the column to "categories" or "ignore"';
    throw refuse(row, `is ${Number.isNaN(value) ? 'NaN' : 'missing'}`, `Fill it in, ${others}.`);
  }

  function toList(cell: unknown, row: number): ArrayLike<unknown> {
    const list = typeof cell === 'string' ? parseList(cell) : cell;
    if (!isList(list) || list.length === 0 || list.length > MAX_WIDTH)
      throw refuse(row, `is not a list of 1 to ${MAX_WIDTH} numbers`, 'Correct it.');
    // A model takes a vector as float32, as embeddings are, unless it is given doubles.
    if (row === 0) [width, numbers] = [list.length, list instanceof Float64Array ? numbers : new Float32Array()];
    if (list.length === width) return list;
    throw refuse(row, `has ${list.length} numbers, where the first row has ${width}`, 'Make them alike.');
  }

  return {
    place,
    add(cell, row) {
      const list = kind === 'vector' ? toList(cell, row) : undefined;
      if (length + width > numbers.length) {
        const larger = new (numbers instanceof Float32Array ? Float32Array : Float64Array)(2 * length + 16 * width);
        larger.set(numbers);
        numbers = larger;
      }
      if (list) for (let i = 0; i < width; i++) numbers[length++] = toNumber(list[i], row);
      else numbers[length++] = toNumber(cell, row);
      return width;
    },
    finish() {
      const filled = numbers.subarray(0, length);
      if (rules.missing === 'mean') fillWithMeans(filled, width);
      return { name, numbers: filled, width: kind === 'vector' ? width : undefined };
    },
  };
}

/** Sums are taken from a known number, so that a constant stays one. An element that no row has becomes 0. */
function fillWithMeans(numbers: Float32Array | Float64Array, width: number): void {
  for (let element = 0; element < width; element++) {
    let [origin, sum, count] = [0, 0, 0];
    for (let at = element; at < numbers.length; at += width) {
      const value = numbers[at] as number;
      // An infinity is reported later, with its own row.
      if (!Number.isFinite(value)) continue;
      if (count++ === 0) origin = value;
      sum += value - origin;
    }
    const mean = origin + sum / Math.max(1, count);
    for (let at = element; at < numbers.length; at += width) if (Number.isNaN(numbers[at])) numbers[at] = mean;
  }
}

function parseList(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
