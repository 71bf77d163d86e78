import { isAscii } from 'node:buffer';
import { failure, type InferloomError } from '@inferloom/core';

/** The most characters in a row. */
export const MAX_ROW = 2 ** 24;

const rowTooLong = (): InferloomError =>
  failure('over-limit', `A row has over ${MAX_ROW} characters.`, 'Check that the file is a table with a row a line.');

function decoderFor(first: Uint8Array, encoding = 'utf-8'): TextDecoder {
  const mark = Buffer.from(first.subarray(0, 2)).toString('hex');
  if (first[0] === 0x50 && first[1] === 0x4b && first[2] === 3)
    throw failure('invalid-input', 'This is a zip archive, such as an Excel workbook.', 'Save it as CSV.');
  if (mark === '1f8b')
    throw failure('invalid-input', 'This is compressed with gzip.', 'Pipe it through zcat, and name "-".');
  try {
    return new TextDecoder({ fffe: 'utf-16le', feff: 'utf-16be' }[mark] ?? encoding, { fatal: true });
  } catch (thrown) {
    throw failure('invalid-options', `"${encoding}" is not an encoding.`, 'Name one such as windows-1252.', thrown);
  }
}

/** Text in pieces of whole lines, each line ending in a line feed. */
export async function* readLines(chunks: AsyncIterable<Uint8Array>, encoding?: string): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  let rest = '';
  let endedInAscii = false;
  const decode = (chunk?: Uint8Array): string => {
    // A streaming decoder is many times slower than a copy. After an ASCII byte, it holds no part of a character.
    if (chunk && endedInAscii && isAscii(chunk))
      return Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length).toString('latin1');
    endedInAscii = decoder?.encoding === 'utf-8' && (chunk?.at(-1) ?? 128) < 128;
    try {
      return decoder?.decode(chunk, { stream: chunk !== undefined }) ?? '';
    } catch (thrown) {
      const remedy = 'Save it as UTF-8, or name its encoding, as in --encoding windows-1252.';
      throw failure('invalid-input', `This is not ${decoder?.encoding} text.`, remedy, thrown);
    }
  };
  const withLineFeeds = (text: string): string => (text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text);
  for await (const chunk of chunks) {
    const isFirst = !decoder;
    decoder ??= decoderFor(chunk, encoding);
    const text = decode(chunk);
    if (isFirst && /^[^\n]{0,63}\0/.test(text)) {
      throw failure(
        'invalid-input',
        'This has NUL characters, so it is not text, or is UTF-16 with no byte order mark.',
        'Save it as UTF-8, or give --encoding utf-16le.',
      );
    }
    // A carriage return at the very end may be half of a line's ending.
    const end = (text.includes('\n') ? text.lastIndexOf('\n') : text.slice(0, -1).lastIndexOf('\r')) + 1;
    // A chunk is far shorter than the limit, so only a row that began before it can be too long.
    if (rest.length + text.search(/[\r\n]|$/) > MAX_ROW) throw rowTooLong();
    if (end > 0) yield withLineFeeds(rest + text.slice(0, end));
    rest = end > 0 ? text.slice(end) : rest + text;
  }
  // DOS ended a file with Ctrl-Z.
  rest = (rest + decode()).replace('\x1a', '');
  if (rest !== '') yield withLineFeeds(`${rest}\n`);
}

/** The first pieces, with enough lines to tell a table's layout from. */
export async function readHead(pieces: AsyncIterator<string>, lines: number): Promise<string> {
  let head = '';
  for (let seen = 0; seen < lines && head.length < MAX_ROW / 4; ) {
    const { done, value } = await pieces.next();
    if (done) break;
    head += value;
    seen += value.split('\n').length - 1;
  }
  return head;
}
