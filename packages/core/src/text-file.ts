// Users' text files are read here, so that every reader refuses the same things in the same words.
import { type ErrorCode, failure, reasonOf } from './errors';

const lineAt = (text: string, index: number): number => text.slice(0, index).split(/\r*\n|\r/).length;

/** UTF-8, with or without a byte order mark. `name` opens the message. */
export function decodeText(bytes: Uint8Array, name: string, code: ErrorCode): string {
  const refuse = (why: string): never => {
    throw failure(code, `${name} is not UTF-8 text: ${why}.`, 'Save it as UTF-8.');
  };
  if (bytes.includes(0)) refuse('it has zero bytes, as UTF-16 and binary files do');
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    const text = new TextDecoder().decode(bytes);
    return refuse(`line ${lineAt(text, text.indexOf('\uFFFD'))} is in another encoding`);
  }
}

/** What Python, JavaScript, chats and word processors leave in JSON, and what tells where a string ends. */
const MISTAKE_OR_QUOTE = /\\.|"|(\/[/*])|(,)\s*[\]}]|(\u00a0)|```|['“”]|\b(?:NaN|Infinity|True|False|None)\b/gs;

/** Why JSON did not parse. Engines give no line, and quote the text around the fault, line breaks and all. */
export function whyNotJson(text: string, thrown: unknown): string {
  if (text.trim() === '') return 'It is empty.';
  let isInString = false;
  for (const { 0: token, 1: comment, 2: comma, 3: space, index } of text.matchAll(MISTAKE_OR_QUOTE)) {
    if (token === '"') isInString = !isInString;
    else if (!isInString && token[0] !== '\\') {
      const mistake = comment
        ? 'a comment'
        : comma
          ? 'a comma after the last item'
          : space
            ? 'a no-break space'
            : token;
      return `${/[\r\n]/.test(text) ? `Line ${lineAt(text, index)}` : 'It'} has ${mistake}, which JSON does not allow.`;
    }
  }
  return reasonOf(thrown).replace(/\s+/g, ' ');
}

/** `parse` may be one that keeps long integers. */
export function parseJsonFile(
  bytes: Uint8Array,
  name: string,
  code: ErrorCode,
  remedy: string,
  parse: (text: string) => unknown = JSON.parse,
): unknown {
  const text = decodeText(bytes, name, code);
  try {
    return parse(text);
  } catch (thrown) {
    throw failure(code, `${name} is not JSON: ${whyNotJson(text, thrown)}`, remedy, thrown);
  }
}
