import { failure } from '@inferloom/core';
import {
  type Batch,
  badCell,
  badNumber,
  type Column,
  MAX_MAGNITUDE,
  type NumberColumn,
  type Unlabelled,
} from './batch';
import { type Categories, type Encoding, type Scaling, widthOf } from './encoding';
import { MAX_ELEMENTS } from './limits';

/** Encoded rows. */
export interface Examples {
  /** `encoding.width` numbers a row. */
  features: Float32Array;
  /** For each row, the index of its class or its scaled number. */
  targets: Float32Array;
  /** How much each row counts, with a mean of 1. By default they count alike. */
  weights?: Float32Array;
}

export function allocateExamples({ width }: Encoding, rows: number): Examples {
  if (rows * width > MAX_ELEMENTS) {
    const reason = `${rows} rows of ${width} numbers are over the limit of ${MAX_ELEMENTS} numbers.`;
    throw failure('over-limit', reason, 'Use fewer rows or columns, lower "maxCategories", or train on Spark.');
  }
  return { features: new Float32Array(rows * width), targets: new Float32Array(rows) };
}

/** Finds the batch's columns by name. With `into`, it fills that from row `from` on, where it must be zeros. */
export function encode(
  encoding: Encoding,
  batch: Batch,
  into = allocateExamples(encoding, batch.count),
  from = 0,
): Examples {
  encodeFeatures(encoding, batch, into.features.subarray(from * encoding.width));
  writeTargets(encoding, batch, batch.label, into.targets.subarray(from));
  return into;
}

/** For rows that may have no label. */
export function encodeFeatures(
  encoding: Encoding,
  batch: Unlabelled,
  into: Float32Array = new Float32Array(batch.count * encoding.width),
): Float32Array {
  const { width } = encoding;
  const byName = new Map(batch.columns.map((column) => [column.name, column]));
  let offset = 0;
  for (const wanted of batch.count > 0 ? encoding.columns : []) {
    const column = byName.get(wanted.name);
    const features = into.subarray(offset);
    if (wanted.kind === 'text' && column && 'texts' in column) writeCategories(column.texts, wanted, features, width);
    else if (wanted.kind !== 'text' && column && 'numbers' in column && (column.width ?? 1) === widthOf(wanted))
      writeScaled(batch, column, wanted, features, width);
    else throw changed(wanted.name);
    offset += widthOf(wanted);
  }
  return into;
}

const changed = (name: string): Error =>
  failure('invalid-input', `Column "${name}" is not as it was in the summary.`, 'Train on rows that do not change.');

function writeScaled(
  batch: Unlabelled,
  column: NumberColumn,
  scaling: Scaling,
  into: Float32Array,
  step: number,
): void {
  const { numbers, width = 1 } = column;
  const [means, scales] = [Float64Array.from(scaling.means), Float64Array.from(scaling.scales)];
  for (let row = 0, at = 0; row < batch.count; row++) {
    for (let i = 0; i < width; i++, at++) {
      const value = numbers[at] as number;
      if (!(Math.abs(value) <= MAX_MAGNITUDE)) throw badNumber(batch, column, at);
      into[row * step + i] = (value - (means[i] as number)) * (scales[i] as number);
    }
  }
}

function writeCategories(texts: string[], column: Categories, into: Float32Array, step: number): void {
  const codes = new Map(column.categories.map((text, code) => [text, code]));
  const other = Float32Array.from(column.other);
  for (let row = 0; row < texts.length; row++) {
    const code = codes.get(texts[row] as string);
    if (code === undefined) into.set(other, row * step);
    else into[row * step + code] = 1;
  }
}

function writeTargets({ target }: Encoding, batch: Batch, label: Column, into: Float32Array): void {
  if (target.task === 'regression') {
    if ('texts' in label) throw changed(label.name);
    writeScaled(batch, label, { means: [target.mean], scales: [1 / target.deviation] }, into, 1);
    return;
  }
  const values = 'texts' in label ? label.texts : label.numbers;
  const codes = new Map(target.labels.map((text, code) => ['texts' in label ? text : Number(text), code]));
  for (let row = 0; row < batch.count; row++) {
    const code = codes.get(values[row] as string | number);
    if (code === undefined)
      throw badCell(batch, row, `the label "${label.name}" is "${values[row]}", which is no class`, 'Correct it.');
    into[row] = code;
  }
}
