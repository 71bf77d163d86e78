import { InferloomError } from '@inferloom/core/errors';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { floats, modelFiles, runStep } from '../../../test/oracles/vision/tools';
import { pool } from './pool';
import { tokenise } from './tokenise';

const VOCABULARY = ['[PAD]', '[UNK]', '[CLS]', '[SEP]', 'cafe', '##s', '!', 'a', 'b', 'constructor'].join('\n');

async function tokens(inputs, options = {}, file = VOCABULARY) {
  const models = { tokeniser: { name: 'words', file: modelFiles(file) } };
  const outputs = await runStep(tokenise, inputs, { tokeniser: 'words', ...options }, models);
  const rows = ({ shape: [count, length], data }) =>
    Array.from({ length: count }, (_, row) => data.slice(row * length, (row + 1) * length).join(''));
  return Object.fromEntries(Object.entries(outputs).map(([name, tensor]) => [name, rows(tensor)]));
}

test.for([VOCABULARY, `\ufeff${VOCABULARY.replaceAll('\n', ' \r\n')}\r\n`])(
  'a list is padded: file %#',
  async (file) => {
    expect(await tokens({ text: ['Cafés! toString constructor', ''] }, {}, file)).toEqual({
      ids: ['2456193', '2300000'],
      mask: ['1111111', '1100000'],
      types: ['0000000', '0000000'],
    });
  },
);

test.for([
  [{ maxLength: 4 }, '2783'],
  [{ multipleOf: 4 }, '27873000'],
  [{ multipleOf: 4, maxLength: 6 }, '278730'],
  [{ lowerCase: false }, '21873'],
  [{ specialTokens: false, maxLength: 5, padding: 'max', type: 'int32' }, '78700'],
])('%j', async ([options, ids]) => expect((await tokens({ text: 'A b a' }, options)).ids).toEqual([ids]));

test('a vocabulary with capitalised words keeps the case', async () => {
  const cased = VOCABULARY.replace('constructor', 'Cafe');
  expect((await tokens({ text: 'Cafe cafe' }, {}, cased)).ids).toEqual(['2943']);
  expect((await tokens({ text: 'Cafe cafe' }, { lowerCase: true }, cased)).ids).toEqual(['2443']);
});

test('one text pairs with many, and the longer is cut', async () => {
  const { ids, types } = await tokens({ text: 'a a a', pair: ['b', 'b b b b'] }, { maxLength: 8 });
  expect([ids, types]).toEqual([
    ['27773830', '27738883'],
    ['00000110', '00001111'],
  ]);
});

test.for([
  [{ text: ['a', 1] }, {}, 'text[1] is 1'],
  [{ text: ['a', 'b'], pair: 'a' }, {}, '2 texts and 1'],
  [{ text: 'a' }, { maxLength: 2 }, 'no room'],
])('%j with %j is refused', ([inputs, options, words]) => expect(tokens(inputs, options)).rejects.toThrow(words));

test('a file that is no tokeniser gives our error', () =>
  fc.assert(
    fc.asyncProperty(fc.oneof(fc.json(), fc.string(), fc.uint8Array()), async (file) => {
      const error = await tokens({ text: 'a' }, {}, file).catch((thrown) => thrown);
      expect(error).toBeInstanceOf(InferloomError);
      expect(error).toMatchObject({ code: 'invalid-model', where: { model: 'words' } });
    }),
    { seed: 1 },
  ));

test.for([
  ['mean', [2, -3, 0, 0]],
  ['max', [3, -2, 0, 0]],
  ['cls', [1, -2, 0, 0]],
])('text.pool by %s leaves out the padding', async ([mode, expected]) => {
  const tensor = floats([2, 3, 2], [1, -2, 3, -4, 99, 99, 5, 5, 5, 5, 5, 5]);
  const mask = { type: 'int64', shape: [2, 3], data: BigInt64Array.of(1n, 1n, 0n, 0n, 0n, 0n) };
  expect(await runStep(pool, { tensor, mask }, { mode })).toEqual({ tensor: floats([2, 2], expected) });
});
