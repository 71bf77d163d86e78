import { expect, test } from 'vitest';
import { chooseColumns } from './choose-columns';
import { openCsv } from './read/csv';
import { openJsonLines } from './read/json-lines';

async function featuresOf(text, width = 3) {
  const pieces = (async function* () {
    yield text;
  })();
  const table = await (text.startsWith('{') ? openJsonLines(pieces, []) : openCsv(pieces, { header: true }, []));
  const specs = { x: { type: 'float32', shape: [null, width] } };
  const [{ columns }] = chooseColumns(table, [{ name: 'x', kind: 'tensor' }], specs, { columns: {}, keep: [] });
  return columns.map((place) => table.columns[place]).join();
}

test.for([
  ['?', '?', '2'],
  ['?', '?', '?'],
  ['', '', ''],
  ['NA', 'n/a', '#DIV/0!'],
  ['lost', 'lost', '2'],
  ['[lost]', '2', '2'],
  ['$5', '12 kg', '<0.1'],
])('M15: a last column of %j, %j and %j stays a feature, so that no other takes its place', async (cells) => {
  expect(await featuresOf(`key,a,b,c\n${cells.map((cell) => `7,1,2,${cell}\n`).join('')}`)).toBe('key,a,b,c');
});

test.for([
  ['key,a,b,c\n7,1,low,3\n', '"b", between them, holds text'],
  ['ID,a,b,c\n7,1,2,low\n', '"ID" is named like an id'],
  ['customerId,a,b\n7,1,2\n', '"customerId" is named like an id'],
  ...['userid', 'uid', 'No.', 'order_no'].map((id) => [`${id},a,b,c\n7,1,2,fehlt\n`, `"${id}" is named like an id`]),
  ['kunde,a,b,c\n7,1,2,fehlt\n9,1,2,fehlt\n', '"kunde" counts up like an id, and "c" holds text'],
])('M15: %j is refused', ([text, words]) => expect(featuresOf(text)).rejects.toThrow(words));

test('names, dates, labels, row numbers and empty margins are no features', async () => {
  expect(await featuresOf(',name,day,a,acid,,c,kind\n0,R2D2,2020-01-31,1,2,,3,cat\n')).toBe('a,acid,c');
});

test.for([
  'age,b,smoker_no\n7,1,0\n9,1,1\n',
  'age,b,smoker_no,kind\n7,1,0,cat\n9,1,1,dog\n8,1,1,cat\n',
  'age,b,smoker_no,kind\n7.5,1,0,cat\n9,1,1,dog\n',
])('M15: %j has no id', async (text) => expect(await featuresOf(text)).toBe('age,b,smoker_no'));

test('a first record that lacks a key does not change the order', async () => {
  expect(await featuresOf('{"a":1,"c":3}\n{"a":1,"b":2,"c":3}\n')).toBe('a,b,c');
});
