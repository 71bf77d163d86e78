// The library's errors are written for a developer. This says what a visitor can do about each.
import { InferloomError } from 'inferloom';

/** An error whose message is written for the visitor. */
export class VisitorError extends Error {}

const TELL_OWNER = 'tell whoever runs this site';
const DOWNLOAD = `Something that the page needs could not be downloaded. Check your connection, and try again. If it goes on, ${TELL_OWNER}.`;
const BAD_MODEL = `A model on this site is damaged, or of the wrong kind. Try again later, or ${TELL_OWNER}.`;
const SERVER = 'The server did not take the work. Choose This device under Embedder.';
const OTHER = `Try again. If it goes on, reload the page, or ${TELL_OWNER}.`;

const ADVICE: Partial<Record<InferloomError['code'], string>> = {
  'download-failed': DOWNLOAD,
  'hash-mismatch': BAD_MODEL,
  'invalid-model': BAD_MODEL,
  'unsupported-model': BAD_MODEL,
  'backend-unavailable':
    'This browser could not start the models. Check your connection, or use an up-to-date browser.',
  'worker-failed': 'The work was interrupted. Check your connection, close some other tabs, and try again.',
  'device-lost': 'The graphics card stopped answering. Close some other tabs, and try again.',
  'invalid-image': 'The picture is damaged or too large. Choose another one.',
  'server-unavailable': SERVER,
  'server-mismatch': SERVER,
  unauthorised: SERVER,
  forbidden: SERVER,
  'over-limit': SERVER,
  'unknown-person': 'That person is no longer in the list.',
  'space-mismatch':
    'The people in the list were remembered with another face model. To start afresh, export them and delete them.',
  'invalid-gallery':
    'The stored people are damaged. To start afresh, clear this site’s data in your browser’s settings.',
  'storage-failed':
    'This browser would not store the people. Free some space, or let this site store data: a private window may not.',
};

export function messageOf(error: unknown): string {
  if (error instanceof VisitorError) return error.message;
  if (!(error instanceof InferloomError)) return OTHER;
  // These speak to whoever is in front of the camera already.
  if (error.code === 'poor-face') return `${error.reason} ${error.remedy}`;
  return ADVICE[error.code] ?? OTHER;
}

/** What to pass on to whoever runs the site, if the advice leaves anything out. */
export function detailsOf(error: unknown): string | undefined {
  const source = error instanceof VisitorError ? error.cause : error;
  return source instanceof Error ? source.message : source?.toString();
}
