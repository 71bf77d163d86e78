// Training on a block: a worker's part of a round, the judging of an epoch, or a small table's whole fit.
import { setImmediate } from 'node:timers/promises';
import { fitExamples } from '@inferloom/train/fit';
import { meanLoss, metricsOf } from '@inferloom/train/metrics';
import { seedOf, shuffled } from '@inferloom/train/random';
import { judgeEpoch, type Stopping } from '@inferloom/train/stopping';
import type { Trainer } from '@inferloom/train/trainer';
import type { Reply } from './listen';
import { type Network, partsOf, unpack } from './network';

type Progress = Network & { stopping: Stopping };

export function trainBlock(
  trainer: Trainer,
  request: Progress & { steps: number; worker: number },
  bytes: Uint8Array,
): Reply {
  const { settings, stopping, steps, worker } = request;
  const { arrays, examples } = unpack(request, bytes, 3);
  const [weights, means, squares] = arrays as [Float32Array, Float32Array, Float32Array];
  const seed = seedOf(settings.seed, steps, worker);
  const order = shuffled(examples.targets.length, seed);
  const pass = { seed, learningRate: stopping.learningRate };
  const { state, totals } = trainer.train({ weights, means, squares, steps }, examples, order, pass);
  return { json: { steps: state.steps, loss: totals.loss, weight: totals.weight }, parts: partsOf(state) };
}

/** The block is the held-out one. If that is empty, the request's loss in training counts. */
export function judge(trainer: Trainer, request: Progress & { loss: number }, bytes: Uint8Array): Reply {
  const { arrays, examples } = unpack(request, bytes, 1);
  const rows = new Uint32Array(examples.targets.length).map((_, row) => row);
  const totals = trainer.evaluate(arrays[0] as Float32Array, examples, rows);
  const loss = totals.weight > 0 ? meanLoss(totals) : request.loss;
  const metrics = totals.weight > 0 ? metricsOf(request.encoding.target, totals) : undefined;
  return { json: { loss, metrics, stopping: judgeEpoch(request.stopping, loss, request.settings) } };
}

/** It stops if the task is cancelled, so that the next task does not wait for it. */
export async function fitBlock(request: Network, bytes: Uint8Array, signal: AbortSignal): Promise<Reply> {
  const fitting = fitExamples(request.encoding, request.settings, unpack(request, bytes, 0).examples);
  for (let step = fitting.next(); ; step = fitting.next()) {
    if (step.done) {
      const { weights, ...json } = step.value;
      return { json, parts: [weights] };
    }
    await setImmediate(undefined, { signal });
  }
}
