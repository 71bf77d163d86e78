import { failure } from '@inferloom/core';

/** The advice for each error code. */
export type Remedies = Record<'invalid-model' | 'unsupported-model', string>;

export const DEFAULT_REMEDIES: Remedies = {
  'invalid-model': 'If the file was cut off or altered, get it again.',
  'unsupported-model': 'See docs/reference/formats.md for what is, or export the model to ONNX.',
};

/** Throws for a model that its own framework would reject too. */
export function invalid(what: string): never {
  throw failure('invalid-model', `${what}.`, DEFAULT_REMEDIES['invalid-model']);
}

/** Throws for a valid model that uses something which is not implemented. */
export function unsupported(what: string): never {
  throw failure('unsupported-model', `${what} is not supported.`, DEFAULT_REMEDIES['unsupported-model']);
}
