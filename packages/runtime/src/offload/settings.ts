import { choice, count, options } from '@inferloom/core';
import * as z from 'zod/mini';
import { type Address, TIMEOUT_MS } from './address';

export interface ServerSettings extends Address {
  fallback: 'local' | 'fail';
}

export const serverSchema = options({
  url: z.string().check(z.minLength(1)),
  // `true` stands for a function, which has stayed on the caller's thread.
  token: z.optional(z.union([z.string(), z.literal(true)])),
  timeoutMs: z._default(count.check(z.lte(2 ** 31 - 1)), TIMEOUT_MS),
  fallback: z._default(choice('local', 'fail'), 'fail'),
});

/** The token goes to the server, for a config or a model that it hands out, and nowhere else. */
export async function tokenFor(url: URL, server: ServerSettings | undefined): Promise<string | undefined> {
  return server && url.href.startsWith(server.url.href) ? server.token() : undefined;
}
