import { type ErrorCode, failure, InferloomError, locate } from '@inferloom/core/errors';

/** Any other code is the server's own fault, and 500. */
const STATUS: Partial<Record<ErrorCode, number>> = {
  'no-content': 204,
  'invalid-input': 400,
  'invalid-image': 400,
  'tensor-mismatch': 400,
  'no-face': 400,
  'poor-face': 400,
  'invalid-gallery': 400,
  unauthorised: 401,
  forbidden: 403,
  'not-found': 404,
  'unknown-person': 404,
  'server-mismatch': 409,
  'space-mismatch': 409,
  'name-taken': 409,
  'face-taken': 409,
  uncalibrated: 409,
  'over-limit': 413,
  overloaded: 429,
  // As nginx logs a client that has gone. Nobody receives it.
  cancelled: 499,
  'server-unavailable': 503,
  disposed: 503,
  'deadline-exceeded': 504,
};

export const statusOf = ({ code }: InferloomError): number => STATUS[code] ?? 500;

export const badRequest = (reason: string, remedy: string, cause?: unknown): InferloomError =>
  failure('invalid-input', reason, remedy, cause);

export const overloaded = (reason: string, remedy = 'Try again later.'): InferloomError =>
  failure('overloaded', reason, remedy);

export const stillLoading = (): InferloomError =>
  failure('server-unavailable', 'The server is still loading its models.', 'Try again shortly.');

/** Shortens a name from a request for an error message. */
export const truncated = (name: string): string => name.slice(0, 100);

export const inputError = (thrown: unknown, input: string): InferloomError =>
  locate(thrown, { input: truncated(input) }, 'invalid-input', 'Check the value.');

/** Anything thrown, as a client may see it: without the config's path or lines. */
export function forClient(thrown: unknown): InferloomError {
  const error = locate(thrown, {}, 'internal', 'This is a fault in inferloom: please report it.');
  const { file, line: _, column: __, key: ___, ...where } = error.where;
  return file ? new InferloomError(error.code, { reason: error.reason, remedy: error.remedy, where }) : error;
}
