import { failure, type InferloomError } from '@inferloom/core';

/** How Chromium and Firefox, Safari, and webpack say that an `import()` could not be fetched. */
const UNFETCHED = /dynamically imported module|Importing a module script failed|'importScripts'|Loading chunk/;

/** Finds failures that need a new worker: a browser caches a failed import, and an engine a failed start. */
export function findFatal(error: InferloomError): InferloomError | undefined {
  if (error.code === 'backend-unavailable') return error.where.model ? error : undefined;
  if (!UNFETCHED.test(error.reason)) return undefined;
  const remedy = "Try again, and check that the app's files are all served.";
  return failure('download-failed', `A script did not arrive: ${error.reason}`, remedy, error.cause);
}
