import { failure, quoted } from '@inferloom/core';
import type { Missing } from './batch';
import { MAX_WIDTH } from './limits';
import type { Settings } from './settings';
import type { ColumnSummary, Summary } from './summary';
import { type Target, targetOf } from './target';

/** An element becomes `(element - mean) * scale`. A constant's scale is 0. */
export interface Scaling {
  means: number[];
  scales: number[];
}

/** A category becomes one-hot, and any other text becomes `other`. */
export interface Categories {
  categories: string[];
  /** Zeros, if enough rows have rare text to learn what it means. Otherwise the mean row. */
  other: number[];
}

export type ColumnEncoding =
  | ({ name: string; kind: 'number' } & Scaling)
  | ({ name: string; kind: 'vector'; type: 'float32' | 'float64' } & Scaling)
  | ({ name: string; kind: 'text' } & Categories);

/** How a row becomes a network's input and target. It is JSON. */
export interface Encoding {
  columns: ColumnEncoding[];
  /** Text columns that are constant or hardly repeat, such as ids. The model has no input for them. */
  ignored: string[];
  /** The numbers in an encoded row. */
  width: number;
  target: Target;
  /** What the model takes a NaN for. Without this, its row gets no answer. */
  missing?: Missing;
}

/** A smaller spread, relative to the mean, is rounding. */
const LEAST_SPREAD = 1e-14;
/** The share of the rows that a column's categories must cover. */
const LEAST_COVER = 0.05;
/** Rare text is learnt as a category of its own if so many rows have it, and such a share. */
const [ENOUGH_ROWS, ENOUGH_SHARE] = [10, 0.01];

export const widthOf = (column: ColumnEncoding): number =>
  column.kind === 'text' ? column.categories.length : column.means.length;

export function encodingOf(summary: Summary, settings: Pick<Settings, 'task' | 'maxCategories'>): Encoding {
  if (summary.rows === 0) throw failure('invalid-input', 'There are no rows to train on.', 'Give some.');
  const target = targetOf(summary, settings.task);
  const all = summary.columns.map((column) => encodingOfColumn(column, summary.rows, settings.maxCategories));
  const columns = all.filter((column) => widthOf(column) > 0);
  const ignored = all.filter((column) => widthOf(column) === 0).map(({ name }) => name);
  const varies = (column: ColumnEncoding): boolean =>
    column.kind === 'text' || column.scales.some((scale) => scale > 0);
  if (!columns.some(varies)) {
    const why =
      all.length > 0 ? `: ${quoted(all.map(({ name }) => name))} are constant, or text that hardly repeats` : '';
    throw failure('invalid-input', `No column can be learnt from${why}.`, 'Add numbers, categories or vectors.');
  }
  const width = columns.reduce((sum, column) => sum + widthOf(column), 0);
  if (width > MAX_WIDTH) {
    const reason = `A row comes to ${width} numbers, and the limit is ${MAX_WIDTH}.`;
    throw failure('over-limit', reason, 'Use fewer columns, or lower "maxCategories".');
  }
  return { columns, ignored, width, target };
}

function encodingOfColumn(column: ColumnSummary, rows: number, maxCategories: number): ColumnEncoding {
  if (column.kind === 'text') {
    const repeated = column.counts.filter(([, count]) => count > 1).slice(0, maxCategories);
    const covered = repeated.reduce((sum, [, count]) => sum + count, 0);
    const learnsOther = rows - covered >= Math.max(ENOUGH_ROWS, rows * ENOUGH_SHARE);
    const kept = covered >= rows * LEAST_COVER && (repeated.length > 1 || learnsOther) ? repeated : [];
    const other = kept.map(([, count]) => (learnsOther ? 0 : Math.fround(count / covered)));
    return { name: column.name, kind: 'text', categories: kept.map(([text]) => text), other };
  }
  const { squares, ...rest } = column;
  const scales = squares.map((sum, i) => {
    const deviation = Math.sqrt(sum / rows);
    return deviation > Math.abs(column.means[i] as number) * LEAST_SPREAD ? 1 / deviation : 0;
  });
  return { ...rest, scales };
}
