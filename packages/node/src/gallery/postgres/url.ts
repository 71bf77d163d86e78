import { failure } from '@inferloom/core/errors';

export interface Address {
  connectionString: string;
  /** The URL without its user, password and parameters, for errors and logs. */
  label: string;
}

/** No error repeats the URL, since it may hold a password. */
export function readUrl(given: unknown): Address {
  const url = URL.canParse(String(given)) ? new URL(String(given)) : undefined;
  // A "/", "?" or "#" in a password ends the host early, and the rest of the password would be taken for a name.
  const isCutShort = url && (url.hash !== '' || (url.pathname || url.search).includes('@'));
  if (!url || isCutShort || !/^postgres(ql)?:\/\//.test(url.href)) {
    const remedy = 'Write postgres://USER:PASSWORD@HOST:PORT/DATABASE, and percent-encode the password.';
    throw failure('invalid-options', "The gallery's URL is not a valid Postgres URL.", remedy);
  }
  const label = `${url.protocol}//${url.host}${url.pathname}`;
  // Gives `sslmode` the meanings that it has for psql. Without this, pg has its own, and prints a warning.
  url.search += `${url.search && '&'}uselibpqcompat=true`;
  return { connectionString: url.href, label };
}
