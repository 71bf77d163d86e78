import { failure, InferloomError, reasonOf } from '@inferloom/core/errors';
import { parseExactly } from '@inferloom/core/values/exact-json';
import { checkJson, overLimit } from '@inferloom/runtime/hosting/limits';
import type { Context } from 'hono';
import { BodyBuffer } from '../body-buffer';
import type { Limits } from '../limits';
import { SMALL_BYTES } from '../memory-budget';
import type { RequestContext } from '../request-context';
import { badRequest } from '../status';

export type Body = Uint8Array<ArrayBuffer>;

/** Reads a request's body, within the limits on its size and time. */
export async function readBody({ req: { raw } }: Context, request: RequestContext): Promise<Body> {
  const { headers } = raw;
  const encoding = headers.get('content-encoding')?.toLowerCase() ?? 'identity';
  const length = headers.has('transfer-encoding') ? null : headers.get('content-length');
  if (!['identity', 'gzip', 'deflate'].includes(encoding))
    throw badRequest('The body has an encoding that is not read.', 'Send it plain, or with gzip or deflate.');
  const expected = encoding === 'identity' && length && /^\d+$/.test(length) ? Number(length) : undefined;
  request.checkSize(expected ?? 0);
  const buffer = new BodyBuffer();
  try {
    // A stream costs more than a small request does.
    if (expected !== undefined && expected <= SMALL_BYTES) {
      const whole = new Uint8Array(await request.until(raw.arrayBuffer()));
      request.reserve(whole.length);
      return whole;
    }
    const { body } = raw;
    if (!body) return new Uint8Array();
    // Cancelling the request's own stream would close the connection that the error response needs.
    const plain = encoding === 'identity' ? body : body.pipeThrough(new DecompressionStream(encoding as 'gzip'));
    const reader = plain.getReader();
    const readAll = async (): Promise<void> => {
      for (let { value } = await reader.read(); value; { value } = await reader.read()) {
        request.reserve(value.length);
        buffer.add(value, expected);
      }
    };
    await request.receive(readAll());
    return buffer.take();
  } catch (thrown) {
    // A pending read would keep the bytes in memory.
    buffer.clear();
    if (thrown instanceof InferloomError) throw thrown;
    throw badRequest(`The body could not be read: ${reasonOf(thrown)}`, 'Send it again.', thrown);
  }
}

const UTF8 = new TextDecoder('utf-8', { fatal: true });

/** Parses JSON within the limits on its nesting and values. An integer past 2^53 becomes a bigint, and stays exact. */
export function readJson(bytes: Uint8Array, limits: Limits): unknown {
  checkJson(bytes, limits);
  try {
    return parseExactly(UTF8.decode(bytes));
  } catch (thrown) {
    throw badRequest(`The body is not JSON in UTF-8: ${reasonOf(thrown)}`, 'Correct it, or its Content-Type.', thrown);
  }
}

export async function parseForm(body: Body, contentType: string, { maxItems }: Limits): Promise<FormData> {
  // A part costs far more memory and time than its few bytes, so they are counted first.
  const headers = new TextDecoder('latin1').decode(body).matchAll(/\r\ncontent-disposition:/gi);
  for (let parts = 1; !headers.next().done; parts++) {
    if (parts > maxItems) throw overLimit(`The form has over ${maxItems} parts.`, '--max-items');
  }
  return new Response(body, { headers: { 'content-type': contentType } }).formData().catch((thrown) => {
    const reason = 'The body is not the multipart form that its Content-Type says.';
    throw badRequest(reason, 'Let the client set that header.', thrown);
  });
}

export function fromBase64(text: string): Uint8Array {
  let binary: string;
  try {
    binary = atob(text.replaceAll('-', '+').replaceAll('_', '/'));
  } catch (thrown) {
    throw badRequest('This is not base64.', "Encode the file's bytes.", thrown);
  }
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

/** In base64, of a GIF of one pixel. */
const SHORTEST_IMAGE = 32;

/** In JSON an image is its file in base64, bare or as a data URL. It is never a path or an address. */
export function imageFile(text: string): Uint8Array {
  const start = /^data:[^,]{0,200};base64,/i.exec(text)?.[0];
  if (start) return fromBase64(text.slice(start.length));
  if (text.length >= SHORTEST_IMAGE && !/[.:\\]/.test(text)) return fromBase64(text);
  const remedy = 'Send the file itself, or in JSON its base64.';
  throw failure('invalid-image', 'The server reads no path and fetches no URL.', remedy);
}
