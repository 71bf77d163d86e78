import { failure } from '@inferloom/core/errors';

/** How to reach a server. */
export interface Address {
  /** Ends in a slash. */
  url: URL;
  token(): Promise<string | undefined>;
  timeoutMs: number;
  /** Called with the size of a request's body, just before it is sent. */
  onSend?(bytes: number): void;
}

export const TIMEOUT_MS = 10_000;

export function serverUrl(given: string, base?: string): URL {
  const url = URL.canParse(given, base) ? new URL(given, base) : undefined;
  if (!url?.protocol.startsWith('http') || url.username || url.password) {
    const remedy = 'Write it as http://localhost:8080, and give a secret as "token".';
    throw failure('invalid-options', "The server's URL is not a plain http or https address.", remedy);
  }
  return new URL(url.pathname.replace(/\/?$/, '/'), url.origin);
}

export function tokenOf(given: string | true | undefined, ask?: () => Promise<string>): Address['token'] {
  return async () => {
    const token = (given === true ? await ask?.() : given)?.trim();
    // `fetch` would quote it in its error.
    if (!token || /^[\x21-\x7e]+$/.test(token)) return token;
    throw failure('unauthorised', 'The token has a character that a header cannot hold.', 'Give the token alone.');
  };
}
