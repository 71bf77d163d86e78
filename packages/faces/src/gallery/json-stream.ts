import { failure, reasonOf } from '@inferloom/core/errors';
import { JSONParser, TokenType } from '@streamparser/json';

/** A gallery has six levels. */
const MAX_DEPTH = 32;

const OPENS = [TokenType.LEFT_BRACE, TokenType.LEFT_BRACKET];
const CLOSES = [TokenType.RIGHT_BRACE, TokenType.RIGHT_BRACKET];

/** Without a buffer, the parser decodes a name in pieces, and drops a U+FEFF from the start of each. */
const STRING_BUFFER_BYTES = 65_536;

/** The parser would spoil a surrogate pair that is cut between two chunks of text. */
const escapeHalves = (text: string): string =>
  text.replace(/\p{Surrogate}/gu, (half) => JSON.stringify(half).slice(1, -1));

export type JsonStream = AsyncIterable<Uint8Array | string> | ReadableStream<Uint8Array | string>;

/** Safari's streams are not iterable. */
async function* chunksOf(stream: ReadableStream<Uint8Array | string>): AsyncGenerator<Uint8Array | string> {
  const reader = stream.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    reader.cancel().catch(() => {});
  }
}

/** Parses a gallery's JSON as it arrives. The text is not kept, and each embedding takes four bytes a number. */
export async function parseJsonStream(stream: JsonStream): Promise<unknown> {
  const parser = new JSONParser({ separator: '', stringBufferSize: STRING_BUFFER_BYTES });
  const values: unknown[] = [];
  let depth = 0;
  parser.onToken = ({ token }) => {
    if (CLOSES.includes(token)) depth--;
    else if (OPENS.includes(token) && ++depth > MAX_DEPTH) throw new Error(`It has over ${MAX_DEPTH} levels.`);
  };
  parser.onValue = ({ value, key, parent, stack }) => {
    if (stack.length === 0 && values.push(value) > 1) throw new Error('It has text after its end.');
    if (key === 'embedding' && Array.isArray(value) && value.every((each) => typeof each === 'number'))
      Object.assign(parent as object, { embedding: Float32Array.from(value) });
  };
  const refuse = (reason: string): never => {
    throw failure('invalid-gallery', `The gallery is not JSON: ${reason}`, 'Use a whole export, saved as UTF-8.');
  };
  for await (const chunk of stream instanceof ReadableStream ? chunksOf(stream) : stream) {
    try {
      parser.write(typeof chunk === 'string' ? escapeHalves(chunk) : chunk);
    } catch (thrown) {
      refuse(reasonOf(thrown));
    }
  }
  return values.length === 1 && depth === 0 ? values[0] : refuse('It ends too soon.');
}
