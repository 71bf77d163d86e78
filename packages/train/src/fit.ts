// Trains on rows that are all in one place.
import type { Batch } from './batch';
import { type Examples, encode } from './encode';
import { type Encoding, encodingOf } from './encoding';
import { addTotals, emptyTotals, type Metrics, meanLoss, metricsOf } from './metrics';
import { initialState } from './network';
import { seedOf, shuffled } from './random';
import { describeInputs, noticesOf, type Trained, tailNotices } from './report';
import { type Settings, settingsOf, type TrainSettings } from './settings';
import { splitRows } from './split';
import { judgeEpoch, type Stopping, startStopping } from './stopping';
import { summarise } from './summary';
import { toOnnx } from './to-onnx';
import { createTrainer } from './trainer';

export interface TrainProgress {
  /** It counts from 1. Early stopping usually ends training long before `epochs`. */
  epoch: number;
  epochs: number;
  /** How much of this epoch is done, up to 1. */
  fraction: number;
  /** The mean loss of this epoch's batches so far. */
  loss: number;
  /** After the last whole epoch. */
  heldOut?: Metrics;
}

/** Rows times weights between two reports of progress: about a tenth of a second. */
const WORK_AT_ONCE = 2 ** 29;
/** Each part copies the state in and out, so it must do more than that. */
const LEAST_STEPS = 8;

/** It yields often, so that its caller can show progress or stop. */
export function* fit(batch: Batch, given: TrainSettings): Generator<TrainProgress, Trained> {
  const summary = summarise(batch);
  const settings = settingsOf(given, summary.rows);
  const encoding = encodingOf(summary, settings);
  const { target } = encoding;
  const { stopping, ...best } = yield* fitExamples(encoding, settings, encode(encoding, batch));
  return {
    model: toOnnx({ ...encoding, missing: batch.missing }, settings, best.weights),
    task: target.task,
    labels: target.task === 'classification' ? target.labels : undefined,
    inputs: describeInputs(encoding),
    rows: summary.rows,
    epochs: stopping.epoch,
    bestEpoch: stopping.bestEpoch,
    heldOut: best.metrics,
    notices: [...noticesOf(summary, encoding, settings, best.metrics), ...tailNotices(batch, target)],
  };
}

/** Gives the best weights, and their results on the held-out rows. */
export function* fitExamples(
  encoding: Encoding,
  settings: Settings,
  examples: Examples,
): Generator<TrainProgress, { weights: Float32Array; metrics?: Metrics; stopping: Stopping }> {
  const { target } = encoding;
  const trainer = createTrainer(encoding, settings);
  const { training, heldOut } = splitRows(target, examples, settings);
  let state = initialState(encoding, settings);
  const { batchSize, epochs } = settings;
  const rowsAtOnce = batchSize * Math.max(LEAST_STEPS, Math.floor(WORK_AT_ONCE / state.weights.length / batchSize));

  let stopping = startStopping(settings);
  let latest: Metrics | undefined;
  let best = { weights: state.weights, metrics: latest };
  while (!stopping.isDone) {
    const epoch = stopping.epoch + 1;
    const pass = { seed: seedOf(settings.seed, epoch), learningRate: stopping.learningRate };
    const order = shuffled(training, pass.seed);
    let totals = emptyTotals(target);
    const progress = (): TrainProgress => {
      return { epoch, epochs, fraction: totals.rows / order.length, loss: meanLoss(totals), heldOut: latest };
    };
    for (let from = 0; from < order.length; from += rowsAtOnce) {
      if (from > 0) yield progress();
      const done = trainer.train(state, examples, order.subarray(from, from + rowsAtOnce), pass);
      [state, totals] = [done.state, addTotals(totals, done.totals)];
    }
    const judged = trainer.evaluate(state.weights, examples, heldOut.length > 0 ? heldOut : training);
    if (heldOut.length > 0) latest = metricsOf(target, judged);
    stopping = judgeEpoch(stopping, meanLoss(judged), settings);
    if (stopping.isBest) best = { weights: state.weights, metrics: latest };
    yield progress();
  }
  return { ...best, stopping };
}
