// The rows that `train()` is given, as a batch.
import { describeValue, failure, isRecord, suggest } from '@inferloom/core';
import type { Batch, Missing } from './batch';
import { collectRows } from './collect';
import { type ColumnChoice, isList, planColumns } from './plan-columns';

/** Records, or a vector and a label for each row. */
export type TrainData =
  readonly object[] | { vectors: readonly ArrayLike<number>[]; labels: ArrayLike<string | number | boolean> };

/** Which keys of the records to use, and how. */
export interface ColumnOptions {
  /** The key to predict. The default is `label`. */
  label?: string;
  /** The features. By default every other key, except for ids. */
  columns?: string[];
  ignore?: string[];
  /** Keys that hold categories, even if they look like numbers. */
  categories?: string[];
  /** What a missing number stands for, in the model too: a number, or `mean`. Without this, it is an error. */
  missing?: Missing;
}

const SAMPLE_ROWS = 500;
const FORMS = 'Give a list of records, or { vectors, labels }.';
const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const WORDS = new Map(Object.entries({ true: 1, false: 0 }));

const parse = (text: string): number | undefined =>
  DECIMAL.test(text.trim()) ? Number(text) : WORDS.get(text.trim().toLowerCase());

export function batchOf(data: TrainData, options: ColumnOptions): { batch: Batch; notices: string[] } {
  const records = recordsOf(data, options.label ?? 'label');
  const bad = records.findIndex((record) => !isRecord(record) || isList(record));
  if (bad >= 0) throw failure('invalid-input', `Row ${bad + 1} is ${describeValue(records[bad])}.`, FORMS);
  if (records.length === 0) throw failure('invalid-input', 'There are no rows to train on.', FORMS);
  // Spread over the rows, which may be sorted.
  const step = Math.ceil(records.length / SAMPLE_ROWS);
  const sample = records.filter((_, row) => row % step === 0) as Record<string, unknown>[];
  const names = [...new Set(sample.flatMap((record) => Object.keys(record)))];
  const cellsOf = (record: Record<string, unknown>): unknown[] =>
    names.map((name) => (Object.hasOwn(record, name) ? record[name] : undefined));
  const plan = planColumns(names, sample.map(cellsOf), choiceOf(names, options));
  const collector = collectRows(plan, { parse, missing: options.missing, placeOf: (row) => `row ${row + 1}` });
  for (const record of records) collector.add(cellsOf(record as Record<string, unknown>));
  const { placeOf: _, ...batch } = collector.finish();
  return { batch, notices: plan.notices };
}

function recordsOf(data: unknown, label: string): unknown[] {
  if (Array.isArray(data)) return data;
  const { vectors, labels } = isRecord(data) ? data : { vectors: undefined, labels: undefined };
  if (!Array.isArray(vectors) || !isList(labels))
    throw failure('invalid-input', `This is ${describeValue(data)}.`, FORMS);
  if (vectors.length === labels.length) return Array.from(vectors, (vector, row) => ({ vector, [label]: labels[row] }));
  const reason = `There are ${vectors.length} vectors and ${labels.length} labels.`;
  throw failure('invalid-input', reason, 'Give a label for each vector.');
}

function choiceOf(
  names: string[],
  { label = 'label', columns, ignore = [], categories = [] }: ColumnOptions,
): ColumnChoice {
  const placeOf = (name: string): number => {
    if (names.includes(name)) return names.indexOf(name);
    const remedy = `${suggest(name, names, 'keys')}${name === label ? ' The option "label" names the one to predict.' : ''}`;
    throw failure('invalid-options', `The rows have no "${name}".`, remedy);
  };
  const [others, texts] = [ignore.map(placeOf), categories.map(placeOf)];
  return { label: placeOf(label), columns: columns?.map(placeOf), ignore: others, categories: texts };
}
