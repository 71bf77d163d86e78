import { getOrInsert } from '@inferloom/core';
import type { Batch } from './batch';
import { type Encoding, widthOf } from './encoding';
import type { Metrics } from './metrics';
import type { Settings } from './settings';
import type { Summary } from './summary';
import type { Target, Task } from './target';
import { inputNamesOf } from './to-onnx';

/** An input of the model. `size` is a vector's length, or the number of a text's categories. */
export interface TrainedInput {
  name: string;
  kind: 'number' | 'text' | 'vector';
  size: number;
}

export interface Trained {
  /** The ONNX file. */
  model: Uint8Array<ArrayBuffer>;
  task: Task;
  /** The classes, in the order of the output `probabilities`. */
  labels?: string[];
  inputs: TrainedInput[];
  /** With those that were held out. */
  rows: number;
  /** How many ran, and the one whose weights the model has. */
  epochs: number;
  bestEpoch: number;
  /** The model's results on the held-out rows, if there were any. */
  heldOut?: Metrics;
  /** What was guessed or left out. */
  notices: string[];
}

export function describeInputs(encoding: Encoding): TrainedInput[] {
  const names = inputNamesOf(encoding);
  return encoding.columns.map((column, i) => ({ name: names[i] as string, kind: column.kind, size: widthOf(column) }));
}

/** Below this share of the rows, a column may not be categories at all, as with dates or amounts that have a unit. */
const GOOD_COVER = 0.8;

export function noticesOf(summary: Summary, encoding: Encoding, settings: Settings, heldOut?: Metrics): string[] {
  const { target, columns, ignored } = encoding;
  const notices = ignored.map((name) => `Column "${name}" is left out, since its text is constant or hardly repeats.`);
  const sizes = new Map(columns.map((column) => [column.name, widthOf(column)]));
  for (const column of summary.columns) {
    const size = sizes.get(column.name);
    if (column.kind !== 'text' || !size) continue;
    const cover = column.counts.slice(0, size).reduce((sum, [, count]) => sum + count, 0) / summary.rows;
    const rare = `${Math.round(100 * (1 - cover))}% of the rows`;
    if (cover < GOOD_COVER)
      notices.push(`In column "${column.name}", ${rare} have rare text, which counts as one category.`);
  }
  if (!settings.task && summary.label.isWhole && summary.label.counts?.length !== 2)
    notices.push(`The whole numbers in "${target.name}" are taken as ${'labels' in target ? 'classes' : 'amounts'}.`);
  const spellings = new Map<string, string>();
  for (const label of 'labels' in target ? target.labels : []) {
    const first = getOrInsert(spellings, label.toLowerCase(), () => label);
    if (first !== label) notices.push(`"${first}" and "${label}" are taken as two classes.`);
  }
  if (heldOut && !beatsGuessing(heldOut))
    notices.push('On the held-out rows, the model is no better than always giving the same answer.');
  return notices;
}

/** A label is far out at so many deviations from the mean. Such rows matter if they hold this share of the variance. */
const [FAR_DEVIATIONS, FAR_SHARE] = [5, 1 / 3];

/** The squared error is then mostly that of a few rows, which the held-out ones may lack. */
export function tailNotices({ label, count }: Batch, target: Target): string[] {
  if (target.task !== 'regression' || !('numbers' in label)) return [];
  let [rows, share] = [0, 0];
  for (const value of label.numbers) {
    const distance = Math.abs(value - target.mean) / target.deviation;
    if (distance > FAR_DEVIATIONS) [rows, share] = [rows + 1, share + distance ** 2 / count];
  }
  if (share < FAR_SHARE) return [];
  const found = `${Math.round(100 * share)}% of the variance of "${target.name}" is in ${rows} of its rows`;
  return [`${found}, so the model and its held-out error depend on chance. Check them, or train on its logarithm.`];
}

/** By the mean recall, since a model that finds a rare class may be less accurate than one that never does. */
function beatsGuessing(metrics: Metrics): boolean {
  if ('r2' in metrics) return (metrics.r2 ?? 1) > 0;
  const recalls = metrics.classes.flatMap(({ recall }) => recall ?? []);
  return recalls.length < 2 || recalls.reduce((sum, recall) => sum + recall) > 1;
}
