import { InferloomError, reasonOf } from '@inferloom/core/errors';
import { parseExactly } from '@inferloom/core/values/exact-json';
import { checkJson, overLimit } from '@inferloom/runtime/hosting/limits';
import type { Context } from 'hono';
import type { Body } from '../body-buffer';
import type { Limits } from '../limits';
import { SMALL_BYTES } from '../memory-budget';
import type { RequestContext } from '../request-context';
import { badRequest } from '../status';

const encodingOf = ({ headers }: Request): string => headers.get('content-encoding')?.toLowerCase() ?? 'identity';

/** The body's length, where the headers tell it. Throws for an encoding that is not read. */
export function expectedLength(raw: Request): number | undefined {
  const encoding = encodingOf(raw);
  const length = raw.headers.has('transfer-encoding') ? null : raw.headers.get('content-length');
  if (!['identity', 'gzip', 'deflate'].includes(encoding))
    throw badRequest('The body has an encoding that is not read.', 'Send it plain, or with gzip or deflate.');
  return encoding === 'identity' && length && /^\d+$/.test(length) ? Number(length) : undefined;
}

type Reader = ReadableStreamDefaultReader<Uint8Array<ArrayBuffer>>;

async function discard(reader: Reader): Promise<void> {
  while (!(await reader.read()).done);
}

/** Awaits each write. A pipe would not, and Node's decompressor would queue 16,384 chunks, or a gigabyte. */
async function feed(reader: Reader, writer: WritableStreamDefaultWriter<BufferSource>): Promise<void> {
  for (let { value } = await reader.read(); value; { value } = await reader.read()) await writer.write(value);
  await writer.close();
}

/**
 * The decompressed body. What is unread when the request closes is discarded as it arrives. Cancelling it would close
 * the connection that the response needs, and leaving it would block the connection's next request.
 */
export function openBody(raw: Request, request: RequestContext): Reader | undefined {
  const sent = raw.body?.getReader();
  if (!sent) return undefined;
  request.onClose = () => void discard(sent).catch(() => {});
  const encoding = encodingOf(raw);
  if (encoding === 'identity') return sent;
  const { readable, writable } = new DecompressionStream(encoding as 'gzip');
  const writer = writable.getWriter();
  feed(sent, writer)
    .catch((thrown) => writer.abort(thrown))
    .catch(() => {});
  return readable.getReader();
}

export const unreadable = (thrown: unknown): InferloomError =>
  thrown instanceof InferloomError
    ? thrown
    : badRequest(`The body could not be read: ${reasonOf(thrown)}`, 'Send it again.', thrown);

/** Reads a request's body, within the limits on its size and time. */
export async function readBody({ req: { raw } }: Context, request: RequestContext): Promise<Body> {
  const expected = expectedLength(raw);
  request.checkSize(expected ?? 0);
  try {
    // A stream costs more than a small request does.
    if (expected !== undefined && expected <= SMALL_BYTES) {
      const whole = new Uint8Array(await request.until(raw.arrayBuffer()));
      request.reserve(whole.length);
      return whole;
    }
    const reader = openBody(raw, request);
    if (!reader) return new Uint8Array();
    return await request.receive(async (add) => {
      for (let { value } = await reader.read(); value; { value } = await reader.read()) add(value, expected);
    });
  } catch (thrown) {
    throw unreadable(thrown);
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

export interface FormPart {
  name: string;
  /** A field's text, or a file's bytes. */
  content: string | Uint8Array;
  /** A file's media type. */
  type?: string;
}

export async function parseForm(body: Body, contentType: string, { maxItems }: Limits): Promise<FormPart[]> {
  // A part costs far more memory and time than its few bytes, so they are counted first.
  const headers = new TextDecoder('latin1').decode(body).matchAll(/\r\ncontent-disposition:/gi);
  for (let parts = 1; !headers.next().done; parts++) {
    if (parts > maxItems) throw overLimit(`The form has over ${maxItems} parts.`, '--max-items');
  }
  const form = await new Response(body, { headers: { 'content-type': contentType } }).formData().catch((thrown) => {
    const reason = 'The body is not the multipart form that its Content-Type says.';
    throw badRequest(reason, 'Let the client set that header.', thrown);
  });
  const read = async ([name, entry]: [string, FormDataEntryValue]): Promise<FormPart> =>
    typeof entry === 'string'
      ? { name, content: entry }
      : { name, content: new Uint8Array(await entry.arrayBuffer()), type: entry.type };
  return Promise.all([...form].map(read));
}

export function fromBase64(text: string): Uint8Array {
  try {
    const binary = atob(text.replaceAll('-', '+').replaceAll('_', '/'));
    const bytes = new Uint8Array(binary.length);
    for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
    return bytes;
  } catch (thrown) {
    throw badRequest('This is not base64.', "Encode the file's bytes.", thrown);
  }
}
