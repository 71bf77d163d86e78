// What the encoding needs to know of a table, in a form that is small, is JSON, and merges.
import { failure } from '@inferloom/core';
import { type Batch, badCell, badNumber, type Column, MAX_MAGNITUDE, type NumberColumn } from './batch';
import { MAX_CATEGORIES, MAX_CATEGORY_LENGTH, MAX_CLASSES } from './limits';

/** For each element of a row: the mean, and the sum of squared distances from it. */
export interface Moments {
  means: number[];
  squares: number[];
}

/** Values and their counts, the most common first. */
export type Counts = [value: string, count: number][];

export type ColumnSummary =
  | ({ name: string; kind: 'number' } & Moments)
  | ({ name: string; kind: 'vector'; type: 'float32' | 'float64' } & Moments)
  | { name: string; kind: 'text'; counts: Counts };

export interface LabelSummary {
  name: string;
  /** Absent when there are too many for classes. */
  counts?: Counts;
  /** Absent for text. */
  moments?: Moments;
  isWhole: boolean;
}

export interface Summary {
  rows: number;
  columns: ColumnSummary[];
  label: LabelSummary;
}

/** It throws for a missing label or number, and names the row and column. */
export function summarise(batch: Batch): Summary {
  const columns = batch.columns.map((column): ColumnSummary => {
    const { name } = column;
    if ('texts' in column) {
      const counts = countsOf(column.texts).filter(([text]) => text.length <= MAX_CATEGORY_LENGTH);
      return { name, kind: 'text', counts: mostCommon(counts) };
    }
    const moments = momentsOf(batch, column);
    const type = column.numbers instanceof Float32Array ? 'float32' : 'float64';
    return column.width ? { name, kind: 'vector', type, ...moments } : { name, kind: 'number', ...moments };
  });
  return { rows: batch.count, columns, label: summariseLabel(batch, batch.label) };
}

function summariseLabel(batch: Batch, label: Column): LabelSummary {
  const { name } = label;
  if ('numbers' in label) {
    const moments = momentsOf(batch, label);
    const counts = asClasses(countsOf(label.numbers, MAX_CLASSES));
    return { name, counts, moments, isWhole: label.numbers.every(Number.isInteger) };
  }
  const empty = label.texts.findIndex((text) => text.trim() === '');
  if (empty >= 0) throw badCell(batch, empty, `the label "${name}" is missing`, 'Give it one, or leave the row out.');
  return { name, counts: asClasses(countsOf(label.texts, MAX_CLASSES)), isWhole: false };
}

/** Sums are taken from the first row, so that timestamps keep their spread and a constant has none. */
function momentsOf(batch: Batch, column: NumberColumn): Moments {
  const { numbers, width = 1 } = column;
  const origins = Float64Array.from({ length: width }, (_, i) => numbers[i] ?? 0);
  const [sums, squares] = [new Float64Array(width), new Float64Array(width)];
  for (let row = 0, at = 0; row < batch.count; row++) {
    for (let i = 0; i < width; i++, at++) {
      const value = numbers[at] as number;
      if (!(Math.abs(value) <= MAX_MAGNITUDE)) throw badNumber(batch, column, at);
      const distance = value - (origins[i] as number);
      (sums[i] as number) += distance;
      (squares[i] as number) += distance * distance;
    }
  }
  const count = Math.max(1, batch.count);
  return {
    means: Array.from(sums, (sum, i) => (origins[i] as number) + sum / count),
    squares: Array.from(sums, (sum, i) => Math.max(0, (squares[i] as number) - (sum * sum) / count)),
  };
}

/** It stops once it has seen over `most` values. The default is what a Map can hold with ease. */
function countsOf(values: ArrayLike<string | number>, most = 2 ** 22): Counts {
  const counts = new Map<string | number, number>();
  for (let row = 0; row < values.length && counts.size <= most; row++) {
    const value = values[row] as string | number;
    counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  return Array.from(counts, ([value, count]) => [String(value), count]);
}

const mostCommon = (counts: Counts): Counts =>
  counts.sort(([a, m], [b, n]) => n - m || (a < b ? -1 : 1)).slice(0, MAX_CATEGORIES);

const asClasses = (counts: Counts): Counts | undefined =>
  counts.length > MAX_CLASSES ? undefined : mostCommon(counts);

function addCounts(a: Counts, b: Counts): Counts {
  const counts = new Map(a);
  for (const [value, count] of b) counts.set(value, (counts.get(value) ?? 0) + count);
  return [...counts];
}

/** The same pairs in the same order give the same bits. */
export function mergeSummaries(a: Summary, b: Summary): Summary {
  if (a.rows === 0 || b.rows === 0) return a.rows === 0 ? b : a;
  const rows = a.rows + b.rows;
  const addMoments = (x: Moments, y: Moments): Moments => {
    const gaps = x.means.map((mean, i) => (y.means[i] as number) - mean);
    return {
      means: gaps.map((gap, i) => (x.means[i] as number) + (gap * b.rows) / rows),
      squares: gaps.map(
        (gap, i) => (x.squares[i] as number) + (y.squares[i] as number) + (gap * gap * a.rows * b.rows) / rows,
      ),
    };
  };
  const columns = a.columns.map((x, place): ColumnSummary => {
    const y = b.columns[place] as ColumnSummary;
    if (x.kind === 'text' && y.kind === 'text') return { ...x, counts: mostCommon(addCounts(x.counts, y.counts)) };
    if (x.kind !== 'text' && y.kind !== 'text' && x.means.length === y.means.length)
      return { ...x, ...addMoments(x, y) };
    const [one, other] = [x, y].map((each) => (each.kind === 'text' ? 'text' : `${each.means.length} numbers`));
    throw failure(
      'invalid-input',
      `Column "${x.name}" has ${one} in some rows, and ${other} in others.`,
      'Make them alike.',
    );
  });
  const [x, y] = [a.label, b.label];
  const label: LabelSummary = {
    name: x.name,
    counts: x.counts && y.counts && asClasses(addCounts(x.counts, y.counts)),
    moments: x.moments && y.moments && addMoments(x.moments, y.moments),
    isWhole: x.isWhole && y.isWhole,
  };
  return { rows, columns, label };
}
