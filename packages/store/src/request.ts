import { InferloomError } from '@inferloom/core';

export type Fetch = (url: URL, init: RequestInit) => Promise<Response>;

let send: Fetch = (url, init) => fetch(url, init);

/** Replaces `fetch` for every download on this thread, as Node does to support proxies. */
export function useFetch(replacement: Fetch): void {
  send = replacement;
}

export interface RequestOptions extends Pick<RequestInit, 'method' | 'redirect' | 'signal'> {
  token?: string;
  /** The first byte that is wanted. */
  from?: number;
  /** The last, if it is not the file's. */
  to?: number;
}

/** Apart from credentials, it sends no header that needs a CORS preflight. */
export function request(url: URL, { token, from, to, ...init }: RequestOptions): Promise<Response> {
  return send(withoutLogin(url), {
    ...init,
    // Our own cache keeps only what has been checked, and the HTTP cache would keep a bad file too.
    cache: 'no-store',
    // The hub refuses requests that name some sites, such as those on workers.dev.
    referrerPolicy: 'no-referrer',
    headers: { ...credentials(url, token), ...(from || to ? { range: `bytes=${from}-${to ?? ''}` } : {}) },
  });
}

/** `fetch` refuses a URL with a password, and quotes it in the error. */
function withoutLogin(url: URL): URL {
  return Object.assign(new URL(url), { username: '', password: '' });
}

function credentials({ username, password }: URL, token: string | undefined): Record<string, string> {
  if (!username && !password) return token ? { authorization: `Bearer ${token}` } : {};
  const login = `${username}:${password}`.replace(/%([\da-f]{2})/gi, (_, hex) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
  return { authorization: `Basic ${btoa(login)}` };
}

/** The cause of a download's error, when the server answered with an error status. */
export class HttpError extends Error {
  readonly status: number;
  /** The hub's name for the error, such as `GatedRepo`. */
  readonly hubCode: string | null;
  /** A retry may succeed. */
  readonly isTransient: boolean;
  /** How long the server asks clients to wait before a retry. */
  readonly waitMs: number;

  constructor({ status, statusText, headers }: Response) {
    super(`${status} ${statusText}`.trim());
    this.status = status;
    this.hubCode = headers.get('x-error-code');
    this.isTransient = [408, 429, 500, 502, 503, 504].includes(status);
    // The hub sends no Retry-After, but its RateLimit header says when the limit resets.
    const reset = status === 429 ? headers.get('ratelimit')?.match(/\bt=(\d+)/)?.[1] : undefined;
    const after = headers.get('retry-after') ?? reset ?? '0';
    this.waitMs = Math.max(0, /^\d+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now() || 0);
  }
}

export function httpErrorIn(thrown: unknown): HttpError | undefined {
  return thrown instanceof InferloomError && thrown.cause instanceof HttpError ? thrown.cause : undefined;
}

/** The ETag, or else the date and size, if the server gives one. `offset` is where a partial response starts. */
export function versionOf({ headers }: Response, offset = 0): string | undefined {
  const [modified, now] = [headers.get('last-modified'), headers.get('date')];
  // Dates, and the tags that servers make of them, miss a second change within one second (RFC 9110, 8.8.2.2).
  if (modified && (now ? Date.parse(now) : Date.now()) - Date.parse(modified) < 1000) return undefined;
  return (
    headers.get('etag') ?? (modified ? `${modified} ${offset + Number(headers.get('content-length'))}` : undefined)
  );
}
