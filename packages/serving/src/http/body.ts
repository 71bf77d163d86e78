import { failure, InferloomError, reasonOf } from '@inferloom/core/errors';
import { checkJson } from '@inferloom/runtime/hosting/limits';
import type { Exchange } from '../request-context';
import { Gathering } from '../body-buffer';
import type { Limits } from '../limits';
import { SMALL_BYTES } from '../memory-budget';
import { parseExactly } from '@inferloom/core/values/exact-json';

export { parseExactly };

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
  const expected = encoding === 'identity' && length && /^\d+$/.test(length) ? Number(length) : undefined;
  exchange.checkSize(expected ?? 0);
  const gathering = new Gathering();
  try {
    // A stream costs more than a small request does.
    if (expected !== undefined && expected <= SMALL_BYTES) {
      const whole = new Uint8Array(await exchange.until(request.arrayBuffer()));
      exchange.reserve(whole.length);
      return whole;
    }
    const { body } = request;
    if (!body) return new Uint8Array();
    // Cancelling the request's own stream would cut the connection that the refusal needs.
    const plain = encoding === 'identity' ? body : body.pipeThrough(new DecompressionStream(encoding as 'gzip'));
    const reader = plain.getReader();
    const readAll = async (): Promise<void> => {
      for (let { value } = await reader.read(); value; { value } = await reader.read()) {
        exchange.reserve(value.length);
        gathering.add(value, expected);
      }
    };
    await exchange.receive(readAll());
    return gathering.take();
  } catch (thrown) {
    // A read that still waits would keep them.
    gathering.clear();
    if (thrown instanceof InferloomError) throw thrown;
    throw failure('invalid-input', `The body could not be read: ${reasonOf(thrown)}`, 'Send it again.', thrown);
  }
}

const UTF8 = new TextDecoder('utf-8', { fatal: true });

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
