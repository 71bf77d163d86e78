import { InferloomError, reasonOf } from '@inferloom/core';
import { invalid } from '@inferloom/graph/errors';

/** Reports whatever a library throws for a damaged file as an invalid model. */
export function guarded<T>(fault: string, work: () => T): T {
  try {
    return work();
  } catch (thrown) {
    if (thrown instanceof InferloomError) throw thrown;
    return invalid(`${fault} (${reasonOf(thrown).slice(0, 200)})`);
  }
}
