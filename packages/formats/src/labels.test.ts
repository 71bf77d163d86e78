import { expect, test } from 'vitest';
import { readLabels } from './labels';

const read = (text, encoding = 'utf8') => readLabels(Buffer.from(text, encoding), 'labels.txt');

test.for([
  'cat\ncrème brûlée',
  '\uFEFFcat\r\ncrème brûlée\r\n\r\n',
  'cat\r\r\ncrème brûlée\r\r\n',
  ' cat\t\rcrème brûlée\r',
  '\uFEFF [\n "cat", "crème brûlée"]',
  '0 cat\n1 crème brûlée\n',
  '0:cat\n1:  crème brûlée',
  '{"1": "crème brûlée", "0": "cat"}',
  '{"0": ["n01", "cat"], "1": ["n02", "crème brûlée"]}',
  '[["n01", "cat"], ["n02", "crème brûlée"]]',
  '{"model_type": "resnet", "id2label": {"0": "cat", "1": "crème brûlée"}}',
])('%j gives the two labels', (text) => {
  expect(read(text)).toEqual(['cat', 'crème brûlée']);
});

test('commas, repeats and brackets are part of a label', () => {
  expect(read('[background]\ntench, Tinca tinca\ncrane\ncrane')).toEqual([
    '[background]',
    'tench, Tinca tinca',
    'crane',
    'crane',
  ]);
});

test.for([
  ['0  person\n2  car', ['person', '1', 'car']],
  ['0 5 euros\n1 10 euros', ['5 euros', '10 euros']],
  ['1 star\n2 stars', ['1 star', '2 stars']],
  ['0 cat\ndog', ['0 cat', 'dog']],
  ['0:00\n1:00', ['0:00', '1:00']],
  ['0\n1', ['0', '1']],
])('M7: only numbers that rise from 0 on every line are indices: %j', ([text, labels]) => {
  expect(read(text)).toEqual(labels);
});

test('a gap in a map keeps the later indices', () => {
  expect(read('{"1": "cat", "3": "dog"}')).toEqual(['0', 'cat', '2', 'dog']);
});

test.for([
  ['cat\n\ndog', 'Line 2 of labels.txt is empty'],
  ['\ncat', 'Line 1 of labels.txt is empty'],
  [' \n', 'holds no labels'],
  ['[]', 'holds no labels'],
  ['{"id2label": "cat"}', 'holds no labels'],
  ["['cat', 'dog']", 'not JSON'],
  ['// exported\n[\n"cat"\n]', 'not JSON'],
  ['item {\n  id: 1\n}', 'not JSON'],
  ['{"cat": 0}', '"cat" is not the index'],
  ['{"4000000000": "cat"}', 'not the index'],
  ['[{"name": "cat"}]', 'label 0 is not text'],
  ['crème', 'not UTF-8', 'latin1'],
  ['cat', 'not UTF-8', 'utf16le'],
])('%j is refused: %s', ([text, message, encoding]) => {
  expect(() => read(text, encoding)).toThrow(message);
});
