import { choice, count, failure, options } from '@inferloom/core';
import * as z from 'zod/mini';

export interface ServerSettings {
  /** Ends in a slash. */
  url: URL;
  token(): Promise<string | undefined>;
  timeoutMs: number;
  fallback: 'local' | 'fail';
}

export const serverSchema = options({
  url: z.string().check(z.minLength(1)),
  // `true` stands for a function, which has stayed on the caller's thread.
  token: z.optional(z.union([z.string(), z.literal(true)])),
  timeoutMs: z._default(count.check(z.lte(2 ** 31 - 1)), 10_000),
  fallback: z._default(choice('local', 'fail'), 'fail'),
});

export function serverUrl(given: string, base: string): URL {
  const url = URL.canParse(given, base) ? new URL(given, base) : undefined;
  if (!url?.protocol.startsWith('http') || url.username || url.password) {
    const remedy = 'Write it as http://localhost:8080, and give a secret as "token".';
    throw failure('invalid-options', "The server's URL is not a plain http or https address.", remedy);
  }
  return new URL(url.pathname.replace(/\/?$/, '/'), url.origin);
}

export function tokenOf(given: string | true | undefined, ask?: () => Promise<string>): ServerSettings['token'] {
  return async () => {
    const token = (given === true ? await ask?.() : given)?.trim();
    // `fetch` would quote it in its error.
    if (!token || /^[\x21-\x7e]+$/.test(token)) return token;
    throw failure('unauthorised', 'The token has a character that a header cannot hold.', 'Give the token alone.');
  };
}

/** The token goes to the server, for a config or a model that it hands out, and nowhere else. */
export async function tokenFor(url: URL, server: ServerSettings | undefined): Promise<string | undefined> {
  return server && url.href.startsWith(server.url.href) ? server.token() : undefined;
}
