import { failure, InferloomError, reasonOf } from '@inferloom/core/errors';
import { checkJson } from '@inferloom/runtime/hosting/limits';
import type { Exchange } from '../exchange';
import type { Limits } from '../limits';

/** A larger body claims its room as it arrives, so that a few stalled uploads do not shut others out. */
const READ_AT_ONCE = 1e6;

/** Reads a request's body, within the limits on its size and time. */
export async function readBody(request: Request, exchange: Exchange): Promise<Uint8Array<ArrayBuffer>> {
  const { headers } = request;
  const encoding = headers.get('content-encoding')?.toLowerCase() ?? 'identity';
  const length = headers.has('transfer-encoding') ? null : headers.get('content-length');
  if (!['identity', 'gzip', 'deflate'].includes(encoding))
    throw failure(
      'invalid-input',
      'The body has an encoding that is not read.',
      'Send it plain, or with gzip or deflate.',
    );
  try {
    if (encoding === 'identity' && length && /^\d+$/.test(length)) {
      exchange.checkSize(Number(length));
      if (Number(length) <= READ_AT_ONCE) {
        exchange.reserve(Number(length));
        return new Uint8Array(await exchange.until(request.arrayBuffer()));
      }
    }
    const { body } = request;
    if (!body) return new Uint8Array();
    const plain = encoding === 'identity' ? body : body.pipeThrough(new DecompressionStream(encoding as 'gzip'));
    const counted = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, stream) {
        exchange.reserve(chunk.length);
        stream.enqueue(chunk);
      },
    });
    // Cancelling the request's own stream would cut the connection that the refusal needs.
    return new Uint8Array(
      await exchange.until(new Response(plain.pipeThrough(counted, { preventCancel: true })).arrayBuffer()),
    );
  } catch (thrown) {
    if (thrown instanceof InferloomError) throw thrown;
    throw failure('invalid-input', `The body could not be read: ${reasonOf(thrown)}`, 'Send it again.', thrown);
  }
}

const UTF8 = new TextDecoder('utf-8', { fatal: true });

/** An integer that is too long to be sure of as a number. Inside a string it costs only the slower way. */
const LONG_INTEGER = /(?<![\d.eE+-])-?[1-9]\d{15,19}(?![\d.eE])/;
const STRING_OR_LONG_INTEGER = new RegExp(String.raw`"[^"\\]*(?:\\.[^"\\]*)*"?|${LONG_INTEGER.source}`, 'g');

/**
 * Carries long integers through `JSON.parse` as marked strings. The parsers that keep digits build a string a character
 * at a time, and take forty times the size of a picture in base64.
 */
export function parseExactly(text: string): unknown {
  if (!LONG_INTEGER.test(text)) return JSON.parse(text);
  const mark = crypto.randomUUID();
  const marked = text.replace(STRING_OR_LONG_INTEGER, (token) =>
    token[0] === '"' || Number.isSafeInteger(Number(token)) ? token : `"${mark}${token}"`,
  );
  if (marked.length === text.length) return JSON.parse(text);
  return JSON.parse(marked, (_, value) =>
    typeof value === 'string' && value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value,
  );
}

/** Parses JSON within the limits on its nesting and values. An integer past 2^53 becomes a bigint, and stays exact. */
export function readJson(bytes: Uint8Array, limits: Limits): unknown {
  checkJson(bytes, limits);
  try {
    return parseExactly(UTF8.decode(bytes));
  } catch (thrown) {
    throw failure(
      'invalid-input',
      `The body is not JSON in UTF-8: ${reasonOf(thrown)}`,
      'Correct it, or its Content-Type.',
      thrown,
    );
  }
}

export function fromBase64(text: string): Uint8Array {
  let binary: string;
  try {
    binary = atob(text.replaceAll('-', '+').replaceAll('_', '/'));
  } catch (thrown) {
    throw failure('invalid-input', 'This is not base64.', "Encode the file's bytes.", thrown);
  }
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

/** In base64, of a GIF of one pixel. */
const SHORTEST_PICTURE = 32;

/** In JSON a picture is its file in base64, bare or as a data URL. It is never a path or an address. */
export function pictureFile(text: string): Uint8Array {
  const start = /^data:[^,]{0,200};base64,/i.exec(text)?.[0];
  if (start) return fromBase64(text.slice(start.length));
  if (text.length >= SHORTEST_PICTURE && !/[.:\\]/.test(text)) return fromBase64(text);
  throw failure(
    'invalid-image',
    'The server reads no path and fetches no URL.',
    'Send the file itself, or in JSON its base64.',
  );
}
