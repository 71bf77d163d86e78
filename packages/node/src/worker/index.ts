import type { AnyStep } from '@inferloom/core';
import { servedSteps } from '../own-steps';

export * from '@inferloom/runtime/public-worker';

/** Offers these steps, beside the built-in ones, to the pipeline whose worker loads this module. */
export function serveSteps(steps: readonly AnyStep[]): void {
  servedSteps().push(...steps);
}
