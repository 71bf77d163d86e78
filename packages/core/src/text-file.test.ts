import { expect, test } from 'vitest';
import { decodeText, parseJsonFile } from './text-file';

const decode = (bytes) => decodeText(bytes, 'a.txt', 'invalid-input');
const parse = (text) => parseJsonFile(Buffer.from(text), 'a.json', 'invalid-input', 'Correct it.');

test('a byte order mark is dropped, and a replacement character that the file spells out is kept', () => {
  expect(decode(Buffer.from('\uFEFFcrème \uFFFD'))).toBe('crème \uFFFD');
  expect(parse('\uFEFF{"a": "NaN, ]"}\r\n')).toEqual({ a: 'NaN, ]' });
});

test.for([
  ['cat\r\ndog\r\ncrème', 'latin1', 'line 3 is in another encoding'],
  ['\uFEFFcat', 'utf16le', 'UTF-16'],
  ['cat', 'utf16le', 'UTF-16'],
])('%j in %s is refused: %s', ([text, encoding, reason]) => {
  expect(() => decode(Buffer.from(text, encoding))).toThrow(RegExp(`^a.txt is not UTF-8 text: .*${reason}`));
});

test.for([
  ['{\n"url": "http://a\\"NaN\\\\",\n"x": [-Infinity]}', 'Line 3 has Infinity'],
  ['[NaN]', 'It has NaN'],
  ['{"ok": True}', 'It has True'],
  ["{'a': 1}", "It has '"],
  ['{“a”: 1}', 'It has “'],
  ['[\r\n1,\r\n2,\r\n]', 'Line 3 has a comma after the last item'],
  ['// exported\n[]', 'Line 1 has a comment'],
  ['```json\n[]\n```', 'Line 1 has ```'],
  ['{\n\u00a0"a": 1}', 'Line 2 has a no-break space'],
  [' \n', 'It is empty'],
])('%j is not JSON: %s', ([text, reason]) => {
  expect(() => parse(text)).toThrow(`a.json is not JSON: ${reason}`);
});

test("any other fault is told in the engine's words, on one line", () => {
  expect(() => parse('{"a":\n\n x}')).toThrow(/^a.json is not JSON: [^\n]+$/);
});
