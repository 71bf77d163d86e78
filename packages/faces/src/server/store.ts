import { type ErrorCode, failure, InferloomError } from '@inferloom/core/errors';
import type { RequestContext } from '@inferloom/serving/request-context';

const STORE_FAULTS: ErrorCode[] = ['server-unavailable', 'storage-failed', 'file-error', 'invalid-gallery'];

/** A store's error, for the log. That of a damaged gallery quotes the name at the damaged entry, which is left out. */
export const withoutNames = ({ message }: InferloomError): string => message.replace(/ \("(?:[^"\\]|\\.)*"\)/g, '');

/** Why the store failed goes to the log, since it may name a path or a host. The client gets a 503. */
export function asOutage(thrown: unknown, { record }: RequestContext): unknown {
  if (!(thrown instanceof InferloomError && STORE_FAULTS.includes(thrown.code))) return thrown;
  record.reason = withoutNames(thrown);
  // A database's own says whether the change may have been stored, and has the address only in its `where`.
  if (thrown.code === 'server-unavailable') return thrown;
  return failure('server-unavailable', "The gallery's store is not available.", "Try again, or see the server's log.");
}

/** Awaits a call to the gallery, within the request's time. */
export async function askStore<T>(request: RequestContext, call: () => T | Promise<T>): Promise<T> {
  try {
    request.throwIfAborted();
    return await request.until(Promise.resolve(call()));
  } catch (thrown) {
    throw asOutage(thrown, request);
  }
}
