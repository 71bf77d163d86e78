import { checkOptions } from '@inferloom/core/check-options';
import { failure } from '@inferloom/core/errors';
import { describeValue, isRecord } from '@inferloom/core/values/kinds';
import type { Calibration, ThresholdOptions } from './thresholds';

const isWithin = (value: unknown, least: number, most: number): value is number =>
  typeof value === 'number' && value >= least && value <= most;

/** Validates a calibration, and drops the other figures of `calibrate`'s report. */
export function readCalibration(given: unknown): Calibration {
  const { space, centre, spread } = isRecord(given) ? given : ({} as Record<string, unknown>);
  if (typeof space === 'string' && space && isWithin(centre, 0, Math.PI) && isWithin(spread, 1e-9, Math.PI)) {
    return { space, centre, spread };
  }
  const reason = 'The calibration does not have a "space", and a "centre" and a "spread" in radians.';
  throw failure('invalid-options', reason, 'Give what "inferloom calibrate FOLDER --json" prints.');
}

export const THRESHOLD_OPTIONS = ['falseMatchRate', 'threshold', 'calibration'];

export function readThresholdOptions(options: ThresholdOptions, known = THRESHOLD_OPTIONS): ThresholdOptions {
  checkOptions(options, known);
  const { falseMatchRate, threshold, calibration } = options;
  if (falseMatchRate !== undefined && !(isWithin(falseMatchRate, 1e-12, 1) && falseMatchRate < 1)) {
    const reason = `The false-match rate is ${describeValue(falseMatchRate)}.`;
    throw failure('invalid-options', reason, 'Give a share between 0 and 1: 0.01 is one stranger in a hundred.');
  }
  if (threshold !== undefined && !isWithin(threshold, -1, 1)) {
    throw failure('invalid-options', `The threshold is ${describeValue(threshold)}.`, 'Give a cosine from −1 to 1.');
  }
  if (threshold !== undefined && falseMatchRate !== undefined) {
    throw failure('invalid-options', 'Both a threshold and a false-match rate are given.', 'Give one of them.');
  }
  return {
    falseMatchRate,
    threshold,
    calibration: calibration === undefined ? undefined : readCalibration(calibration),
  };
}
