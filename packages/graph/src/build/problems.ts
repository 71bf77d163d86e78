import { failure, InferloomError, reasonOf } from '@inferloom/core';

/** What a format advises, by the code of the fault. */
export type Remedies = Record<'invalid-model' | 'unsupported-model', string>;

const GENERAL: Remedies = {
  'invalid-model': 'If the file was cut off or altered, get it again.',
  'unsupported-model': 'See docs/reference/formats.md for what is, or export the model to ONNX.',
};

/** Ends the translation of a file that its own tool would refuse too. */
export function invalid(what: string): never {
  throw failure('invalid-model', `${what}.`, GENERAL['invalid-model']);
}

/** Ends the translation of a sound file. */
export function unsupported(what: string): never {
  throw failure('unsupported-model', `${what} is not supported.`, GENERAL['unsupported-model']);
}

/** Puts a place in front of whatever goes wrong in `work`. `remedies` replace the general ones, so the innermost win. */
export function within<T>(place: string, work: () => T, remedies: Partial<Remedies> = {}): T {
  try {
    return work();
  } catch (thrown) {
    const known = thrown instanceof InferloomError ? thrown : undefined;
    const code = (known?.code ?? 'invalid-model') as keyof Remedies;
    const remedy = known?.remedy ?? GENERAL['invalid-model'];
    const advice = (remedy === GENERAL[code] && remedies[code]) || remedy;
    throw failure(code, `${place}: ${reasonOf(thrown)}`, advice, known ? known.cause : thrown);
  }
}
