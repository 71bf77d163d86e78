import type { AnyStep } from '@inferloom/core';

const KEY = Symbol.for('inferloom.steps');

/** Where `serveSteps` leaves its steps. It is global, since a user's module may load its own copy of this one. */
export function servedSteps(): AnyStep[] {
  const scope = globalThis as { [KEY]?: AnyStep[] };
  scope[KEY] ??= [];
  return scope[KEY];
}
