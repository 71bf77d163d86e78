import { failure } from '@inferloom/core/errors';
import { errorResponse, respond } from '@inferloom/serving';
import type { MiddlewareHandler } from 'hono';
import { cors } from 'hono/cors';

/** `https://App.example.com/` and `https://app.example.com` are one origin. */
function toOrigin(text: string): string {
  if (text === '*') return text;
  const url = URL.canParse(text) && /^[\w+.-]+:\/\/[^*]+$/.test(text) ? new URL(text) : undefined;
  if (url) return `${url.protocol}//${url.host}`;
  throw failure('invalid-options', `"${text}" is not an origin.`, 'Write it as https://app.example.com, or * for any.');
}

/**
 * Allows the pages of these origins, and of the server's own. Any other page is refused outright, since a browser sends
 * some requests before it looks at the answer's headers.
 */
export function allowOrigins(listed: readonly string[]): MiddlewareHandler {
  const origins = listed.map(toOrigin);
  const isListed = (origin: string): boolean => origins.includes('*') || origins.includes(origin);
  const addHeaders = cors({
    origin: (origin) => origin,
    allowMethods: ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'],
    exposeHeaders: ['x-request-id', 'retry-after', 'inference-header-content-length'],
    maxAge: 7200,
  });
  return async (c, next) => {
    const origin = c.req.header('origin');
    if (origin === undefined) return next();
    if (isListed(origin)) return addHeaders(c, next);
    const isOwn =
      c.req.header('sec-fetch-site') === 'same-origin' || origin.split('://')[1] === new URL(c.req.url).host;
    if (isOwn) return next();
    const error = failure('forbidden', 'Pages of this origin may not use the server.', 'Add it with --cors.');
    return respond(c, errorResponse(error));
  };
}
