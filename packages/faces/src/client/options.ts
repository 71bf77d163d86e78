import { checkOptions } from '@inferloom/core/check-options';
import { failure, locate } from '@inferloom/core/errors';
import type { RemoteServer } from '@inferloom/runtime/api';
import { type Address, serverUrl, TIMEOUT_MS, tokenOf } from '@inferloom/runtime/offload/address';

export type ServerGalleryOptions = Omit<RemoteServer, 'fallback'>;

export function readAddress(options: ServerGalleryOptions): Address {
  const { url, token, timeoutMs = TIMEOUT_MS } = options ?? {};
  const refuse = (reason: string, remedy: string): Error => failure('invalid-options', reason, remedy);
  if (!url) throw refuse('The gallery has no server.', "Give one: serverGallery({ url: 'http://localhost:8080' }).");
  // With `fallback`, so that the object given to `createPipeline` as `server` serves here too.
  checkOptions(options, ['url', 'token', 'timeoutMs', 'fallback']);
  if (!['undefined', 'string', 'function'].includes(typeof token))
    throw refuse('"token" is neither text nor a function.', 'Give the token alone.');
  if (!Number.isInteger(timeoutMs) || timeoutMs < 1 || timeoutMs >= 2 ** 31)
    throw refuse(`"timeoutMs" is ${timeoutMs}.`, 'Give a whole number of milliseconds, 1 or more.');
  const askToken = async (): Promise<string> => {
    try {
      return String((typeof token === 'function' ? await token() : token) ?? '');
    } catch (thrown) {
      throw locate(thrown, { key: 'option "token"' }, 'unauthorised', 'Correct it.');
    }
  };
  const base = (globalThis as { location?: { href: string } }).location?.href;
  return { url: serverUrl(String(url), base), token: tokenOf(true, askToken), timeoutMs };
}
