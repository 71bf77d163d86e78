// From a DataFrame's rows to a network's examples.
import { failure } from '@inferloom/core';
import { type Batch, type Column, MAX_MAGNITUDE, type NumberColumn } from '@inferloom/train/batch';
import { classWeightsOf } from '@inferloom/train/class-weights';
import { encode } from '@inferloom/train/encode';
import { encodingOf } from '@inferloom/train/encoding';
import { initialState } from '@inferloom/train/network';
import { settingsOf, type TrainSettings } from '@inferloom/train/settings';
import { startStopping } from '@inferloom/train/stopping';
import { mergeSummaries, type Summary, summarise } from '@inferloom/train/summary';
import { type ArrowRows, arrowRows, rowsAtOnce } from './batches';
import type { Reply } from './listen';
import { type Network, partsOf } from './network';

/** The names of a batch's columns, in their order. */
interface Table {
  features: string[];
  label: string;
  weight: string | null;
}

interface Weighed {
  summary: Summary;
  /** The sum of the rows' weights. */
  weight: number;
}

const sum = (numbers: Iterable<number>): number => {
  let total = 0;
  for (const number of numbers) total += number;
  return total;
};

const merge = (a: Weighed | null, b: Weighed): Weighed =>
  a ? { summary: mergeSummaries(a.summary, b.summary), weight: a.weight + b.weight } : b;

/** The rows from `from` on, or as many as are safe to make dense. `width` is of an encoded row. */
function sliceOf(rows: ArrowRows, table: Table, from: number, width = 0): { batch: Batch; weights?: Float64Array } {
  const to = Math.min(rows.count, from + rowsAtOnce(Math.max(width, sum(rows.widths))));
  const columns = [...table.features, table.label].map((name, place) => rows.read(place, name, from, to));
  // A row has no number in a DataFrame.
  const batch = { count: to - from, label: columns.pop() as Column, columns, placeOf: () => 'a row' };
  if (!table.weight) return { batch };
  const { numbers } = rows.read(columns.length + 1, table.weight, from, to) as NumberColumn;
  const bad = numbers.find((weight) => !(weight >= 0 && weight <= MAX_MAGNITUDE));
  if (bad === undefined) return { batch, weights: numbers as Float64Array };
  const reason = `In a row, the weight "${table.weight}" is ${Number.isNaN(bad) ? 'missing or NaN' : bad}.`;
  throw failure('invalid-input', reason, 'Give it a finite number, 0 or more.');
}

export function summariseBatch(request: Table & { before: Weighed | null }, bytes: Uint8Array): Reply {
  const rows = arrowRows(bytes);
  let all = request.before;
  for (let from = 0; from < rows.count; ) {
    const { batch, weights } = sliceOf(rows, request, from);
    all = merge(all, { summary: summarise(batch), weight: weights ? sum(weights) : batch.count });
    from += batch.count;
  }
  return { json: all as Weighed };
}

export function plan({ options, summaries }: { options: TrainSettings; summaries: Weighed[] }): Reply {
  const all = summaries.reduce<Weighed | null>(merge, null);
  if (!all) throw failure('invalid-input', 'The DataFrame has no rows.', 'Give it some.');
  if (all.weight === 0) throw failure('invalid-input', 'Every row has a weight of 0.', 'Give some more.');
  const { rows } = all.summary;
  const settings = settingsOf(options, rows);
  const encoding = encodingOf(all.summary, settings);
  // Checked now, before the rows are shuffled.
  classWeightsOf(encoding.target, settings.classWeights);
  return {
    json: { network: { encoding, settings }, rows, meanWeight: all.weight / rows, stopping: startStopping(settings) },
    parts: partsOf(initialState(encoding, settings)),
  };
}

/** `next` is the row to ask for next, if there are more. */
export function encodeBatch(request: Table & Network & { from: number; meanWeight: number }, bytes: Uint8Array): Reply {
  const { encoding, from, meanWeight } = request;
  const rows = arrowRows(bytes);
  const { batch, weights } = sliceOf(rows, request, from, encoding.width);
  const { count } = batch;
  const { features, targets } = encode(encoding, batch);
  const shares = new Float32Array(count).map((_, row) => (weights?.[row] ?? 1) / meanWeight);
  return {
    json: { count, next: from + count < rows.count ? from + count : undefined },
    parts: [features, targets, shares],
  };
}
