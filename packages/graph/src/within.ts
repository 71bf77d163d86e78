import { failure, InferloomError, reasonOf } from '@inferloom/core';
import { DEFAULT_REMEDIES, type Remedies } from './errors';

/** Puts a place in front of any error from `work`. `remedies` replace only the defaults, so the innermost win. */
export function within<T>(place: string, work: () => T, remedies: Partial<Remedies> = {}): T {
  try {
    return work();
  } catch (thrown) {
    const known = thrown instanceof InferloomError ? thrown : undefined;
    const code = (known?.code ?? 'invalid-model') as keyof Remedies;
    const remedy = known?.remedy ?? DEFAULT_REMEDIES['invalid-model'];
    const advice = (remedy === DEFAULT_REMEDIES[code] && remedies[code]) || remedy;
    throw failure(code, `${place}: ${reasonOf(thrown)}`, advice, known ? known.cause : thrown);
  }
}
