import { failure } from '@inferloom/core';

/** Ends the compiling, so that the model goes to the next engine. */
export function refuse(what: string): never {
  throw failure('unsupported-model', `The compiler does not cover ${what}.`, 'ONNX Runtime runs such a model.');
}

/** Ends a run whose input the model's own shapes do not allow. */
export function mismatch(what: string): never {
  throw failure(
    'tensor-mismatch',
    `With an input of this size, ${what}.`,
    'Give the model a size that it was made for, or leave it to ONNX Runtime with "compile: false".',
  );
}
