import { failure, type InferloomError } from '@inferloom/core';
import type { Node } from '@inferloom/graph/graph';

/** Ends the compiling, so that the model goes to the next engine. */
export function refuse(what: string): never {
  throw failure('unsupported-model', `The compiler does not cover ${what}.`, 'ONNX Runtime runs such a model.');
}

/** The same error, with the node that it came from. */
export const refusedAt = ({ code, reason, remedy }: InferloomError, { op, outputs }: Node): InferloomError =>
  failure(code, `${reason} It stops at the ${op} that gives "${outputs[0]}".`, remedy);

/** Ends a run whose input the model's own shapes do not allow. */
export function mismatch(what: string): never {
  throw failure(
    'tensor-mismatch',
    `With an input of this size, ${what}.`,
    'Give the model a size that it was made for, or leave it to ONNX Runtime with "compile: false".',
  );
}
