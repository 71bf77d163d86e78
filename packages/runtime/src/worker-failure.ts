import { failure, type InferloomError } from '@inferloom/core/errors';

/** The error that a worker is ended with when it has crashed or hung. */
export const workerFailure = (reason: string, cause?: unknown): InferloomError =>
  failure('worker-failed', reason, 'The next run starts a new worker.', cause);

/**
 * Threads differ in their stack, so one may write a message that the other cannot read. The call that it belongs to is
 * unknown, so the worker is ended, which rejects every pending call.
 */
export const UNREADABLE = 'A message could not be read, as when a value is nested too deeply or memory is short.';
