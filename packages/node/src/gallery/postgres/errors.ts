import { InferloomError, reasonOf } from '@inferloom/core/errors';

/** SQLSTATEs that pass: a lost connection, a shutdown or timeout, no free slot, a conflict, a standby after a failover. */
const PASSING = /^(08|57|53300|40|55P03|25006|25P03)/;
/** pg gives these no code. */
const LOST = /Connection terminated|timeout|not queryable/;

const REMEDIES: [code: RegExp, remedy: string][] = [
  [/^28/, 'Check the user, the password and "sslmode".'],
  [/^3D000/, "Create the database, or correct the URL's path."],
  [/^42501/, 'Grant the user that right.'],
  [/^42P01/, 'Restore the tables from a backup, or open the gallery again to start an empty one.'],
  [/^53100/, 'Free some space. Everyone enrolled before is kept.'],
  [/CERT|VERIFY/, 'Give the certificate of its authority as "sslrootcert" in the URL.'],
];

/** The SQLSTATE or Node's code behind an error of `explain`. */
export const codeOf = (thrown: unknown): string => String(((thrown as Error).cause as { code?: string })?.code);

/** Turns an error of the driver into ours. The address goes in `where`, which a server keeps from its clients. */
export function explain(cause: unknown, label: string, wasCommitting = false): InferloomError {
  const { code = '', syscall, message } = cause as NodeJS.ErrnoException;
  // Node joins the failures of a host's several addresses.
  const isNetwork = (syscall !== undefined && syscall !== 'open') || cause instanceof AggregateError;
  const where = { file: label };
  if (isNetwork || (code ? PASSING.test(code) : LOST.test(message))) {
    const reason = `The gallery's database is unavailable: ${isNetwork ? `${code}.` : reasonOf(cause)}`;
    const remedy = wasCommitting ? 'The change may have been stored. Check, or repeat it.' : 'Try again shortly.';
    return new InferloomError('server-unavailable', { reason, remedy, where, cause });
  }
  const remedy = REMEDIES.find(([pattern]) => pattern.test(code))?.[1] ?? "Check the URL, and the database's log.";
  const reason = `The gallery's database cannot be used: ${reasonOf(cause)}`;
  return new InferloomError('storage-failed', { reason, remedy, where, cause });
}
