import { failure, type InferloomError } from '@inferloom/core';
import type { Settings } from './settings';

/** Early stopping and the learning rate, after some epochs. It is JSON. */
export interface Stopping {
  epoch: number;
  /** For the next epoch. */
  learningRate: number;
  /** The epoch whose weights are the ones to keep, and its loss. */
  bestEpoch: number;
  bestLoss: number;
  /** That is the epoch just judged. */
  isBest: boolean;
  /** The epochs since the loss last fell by enough to count, and what it fell to. */
  stale: number;
  mark: number;
  isDone: boolean;
}

type Rule = Pick<Settings, 'epochs' | 'patience' | 'learningRate'>;

/** Guessing has a loss of 1 for a number, and under 7 for a thousand classes. */
const DIVERGED_LOSS = 100;
const [RELATIVE_GAIN, ABSOLUTE_GAIN] = [1e-3, 2e-5];
const SLOWDOWN = 0.3;

export const diverged = (loss: number, learningRate: number): InferloomError =>
  failure(
    'invalid-options',
    `Training diverged: the loss reached ${Number(loss.toPrecision(3))} at a learning rate of ${learningRate}.`,
    'Lower "learningRate".',
  );

export function startStopping({ learningRate }: Rule): Stopping {
  const none = Number.MAX_VALUE;
  return { epoch: 0, learningRate, bestEpoch: 0, bestLoss: none, isBest: false, stale: 0, mark: none, isDone: false };
}

/** Takes an epoch's loss, on held-out rows if there are any. Halfway through the patience, it lowers the rate. */
export function judgeEpoch(before: Stopping, loss: number, { epochs, patience }: Rule): Stopping {
  const epoch = before.epoch + 1;
  const isBest = patience === 0 || loss < before.bestLoss;
  const best = isBest ? { bestEpoch: epoch, bestLoss: loss } : before;
  // A late rise costs nothing if there are good weights to go back to.
  if (!Number.isFinite(loss) || best.bestLoss > DIVERGED_LOSS) throw diverged(loss, before.learningRate);
  const hasGained = loss < before.mark - Math.max(before.mark * RELATIVE_GAIN, ABSOLUTE_GAIN);
  const stale = hasGained ? 0 : before.stale + 1;
  const slows = patience > 0 && stale === Math.ceil(patience / 2);
  return {
    epoch,
    learningRate: before.learningRate * (slows ? SLOWDOWN : 1),
    bestEpoch: best.bestEpoch,
    bestLoss: best.bestLoss,
    isBest,
    stale,
    mark: hasGained ? loss : before.mark,
    isDone: epoch >= epochs || (patience > 0 && stale >= patience),
  };
}
