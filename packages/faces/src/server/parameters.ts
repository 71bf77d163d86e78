import { describeValue, isRecord, suggest } from '@inferloom/core';
import { badRequest, type RequestContext, readBody, readJson, truncated } from '@inferloom/serving';
import type { Context } from 'hono';
import { routePath } from 'hono/route';
import { readName } from '../gallery/names';
import { decodeText } from '../url-text';

/** The most people in a page or a search. */
export const MAX_PEOPLE = 1000;

/** Hono leaves a bad escape as it is, so a name in Latin-1 would be enrolled as "Jos%E9". */
function decode(escaped: string): string {
  try {
    return decodeText(escaped);
  } catch {
    throw badRequest('The URL is not percent-encoded UTF-8.', 'Encode a name as encodeURIComponent does: "%" is %25.');
  }
}

/** The route's `:name`. It is counted from the end, since the app may be mounted anywhere. */
export function nameIn(c: Context): string {
  const place = routePath(c).split('/').reverse().indexOf(':name');
  return readName(decode(new URL(c.req.url).pathname.split('/').reverse()[place] ?? ''));
}

function checkKeys(given: object, known: string[], noun: string): void {
  const stray = Object.keys(given).find((key) => !known.includes(key));
  if (stray === undefined) return;
  const remedy = known.length > 0 ? suggest(truncated(stray), known, `${noun}s`) : 'Leave it out.';
  throw badRequest(`There is no ${noun} "${truncated(stray)}".`, remedy);
}

/** Refuses any other parameter: a client that misspelt `after` would get the first page for ever. */
export function readQuery({ req }: Context, ...known: string[]): Record<string, string | undefined> {
  const pairs = new URL(req.url).search.slice(1).replaceAll('+', ' ').split('&').filter(Boolean);
  const query = Object.fromEntries(
    pairs.map((pair) => `${pair}${pair.includes('=') ? '' : '='}`.split(/=(.*)/, 2).map(decode)),
  );
  checkKeys(query, known, 'parameter');
  if (Object.keys(query).length < pairs.length) throw badRequest('A parameter is there twice.', 'Send it once.');
  return query;
}

/** A JSON object with no other fields. With none named, it may have any. */
export async function readFields(
  c: Context,
  request: RequestContext,
  ...known: string[]
): Promise<Record<string, unknown>> {
  const body = readJson(await readBody(c, request), request.limits);
  if (!isRecord(body)) throw badRequest(`The body is ${describeValue(body)}.`, 'Send a JSON object.');
  if (known.length > 0) checkKeys(body, known, 'field');
  return body;
}

/** From JSON or from a query, where `?force` alone is true. */
export function readBoolean(name: string, given: unknown = false): boolean {
  if (given === true || given === 'true' || given === '') return true;
  if (given === false || given === 'false') return false;
  throw badRequest(`"${name}" is ${describeValue(given)}.`, 'Give true or false.');
}

export function readLimit(given: unknown): number | undefined {
  if (given === undefined) return undefined;
  const limit = typeof given === 'string' && /^\d+$/.test(given) ? Number(given) : given;
  if (typeof limit === 'number' && Number.isInteger(limit) && limit >= 1 && limit <= MAX_PEOPLE) return limit;
  throw badRequest(`"limit" is ${describeValue(given)}.`, `Give a whole number from 1 to ${MAX_PEOPLE}.`);
}
