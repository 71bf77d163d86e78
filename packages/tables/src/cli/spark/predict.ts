// A fitted network's answers for a batch: an amount for each row, or each class's log probability.
import { failure } from '@inferloom/core';
import { type Column, MAX_MAGNITUDE } from '@inferloom/train/batch';
import { encodeFeatures } from '@inferloom/train/encode';
import { type Encoding, widthOf } from '@inferloom/train/encoding';
import type { Trainer } from '@inferloom/train/trainer';
import { arrowRows, rowsAtOnce } from './batches';
import type { Reply } from './listen';
import { countWeights, floatsOf, type Network } from './network';

/** The bytes are the encoding's columns in Arrow, and then the weights. A bad row that is kept gets NaN. */
export function predict(trainer: Trainer, request: Network & { keepsInvalid: boolean }, bytes: Uint8Array): Reply {
  const { encoding } = request;
  const end = bytes.length - countWeights(request) * 4;
  const [rows, weights] = [arrowRows(bytes.subarray(0, end)), floatsOf(bytes.subarray(end))];
  const parts: Float64Array[] = [];
  for (let from = 0, step = rowsAtOnce(encoding.width); from < rows.count; from += step) {
    const count = Math.min(step, rows.count - from);
    const columns = encoding.columns.map((each, place) =>
      rows.read(place, each.name, from, from + count, widthOf(each)),
    );
    const bad = columns.flatMap((column) => clearBadRows(column, request.keepsInvalid));
    const answers = answersOf(encoding, trainer.score(weights, encodeFeatures(encoding, { count, columns })));
    const width = answers.length / count;
    for (const row of bad) answers.fill(Number.NaN, row * width, (row + 1) * width);
    parts.push(answers);
  }
  return { parts };
}

/** Gives the rows that have a number missing, and zeroes them so that the others can be encoded. */
function clearBadRows(column: Column, keepsInvalid: boolean): number[] {
  if ('texts' in column) return [];
  const { name, numbers, width } = column;
  const [step, bad] = [width ?? 1, [] as number[]];
  for (let at = 0; at < numbers.length; at++) {
    if (Math.abs(numbers[at] as number) <= MAX_MAGNITUDE) continue;
    if (!keepsInvalid) {
      const reason = `In a row, column "${name}" is not ${width ? `${width} finite numbers` : 'a finite number'}.`;
      throw failure('invalid-input', reason, 'Leave the row out, or set handleInvalid to "keep".');
    }
    const row = Math.floor(at / step);
    numbers.fill(0, row * step, (row + 1) * step);
    bad.push(row);
  }
  return bad;
}

/** Spark's binary evaluator ranks rows by one class's raw prediction, so the scores must be normalised. */
function answersOf({ target }: Encoding, scores: Float32Array): Float64Array {
  const answers = new Float64Array(scores);
  if (target.task === 'regression') return answers.map((score) => score * target.deviation + target.mean);
  const classes = target.labels.length;
  for (let from = 0; from < answers.length; from += classes) {
    let [largest, sum] = [Number.NEGATIVE_INFINITY, 0];
    for (let at = from; at < from + classes; at++) largest = Math.max(largest, answers[at] as number);
    for (let at = from; at < from + classes; at++) sum += Math.exp((answers[at] as number) - largest);
    for (let at = from; at < from + classes; at++) answers[at] = (answers[at] as number) - largest - Math.log(sum);
  }
  return answers;
}
