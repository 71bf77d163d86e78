import fc from 'fast-check';
import { expect, test } from 'vitest';
import { floats, runStep } from '../../../../test/oracles/vision/tools';
import { parse } from './parse';
import { score } from './score';
import { fromTensor, toTensor } from './tensors';

test('table.parse reads an array, JSON Lines and a list of texts alike', () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 }))), async (given) => {
      const rows = JSON.parse(JSON.stringify(given));
      const lines = rows.map((row) => JSON.stringify(row));
      for (const text of [JSON.stringify(rows, null, 2), `\ufeff${lines.join('\r\n\r\n')}\n`, lines])
        expect(await runStep(parse, { text })).toEqual({ rows });
    }),
    { seed: 1, numRuns: 40 },
  ));

test('table.parse refuses other text, or skips it', async () => {
  const text = ['{"a":1}', '[1]', 'words'];
  await expect(runStep(parse, { text })).rejects.toThrow('Text 2 is not rows of JSON: row 1 is 1.');
  expect(await runStep(parse, { text }, { skipInvalid: true })).toEqual({ rows: [{ a: 1 }] });
});

test('table.toTensor goes by name, whatever the order of the keys', async () => {
  const rows = [{ a: 1, b: ' 2.5e1 ' }, { c: 'spare', b: null, a: true }, [5n, 'FALSE']];
  expect(await runStep(toTensor, { rows })).toEqual({ tensor: floats([3, 2], [1, 25, 1, Number.NaN, 5, 0]) });
  expect(await runStep(toTensor, { rows: [] }, { columns: ['a'] })).toEqual({ tensor: floats([0, 1], []) });
});

test.for([
  [{ Age: 1 }, 'float32', 'Row 1 has no "age". Is it "Age"?'],
  [[{ age: 1 }, { age: '1,5' }], 'float32', 'In row 2, "age" is "1,5"'],
  [{ age: '0x10' }, 'float32', 'cannot hold'],
  [{ age: [1] }, 'float32', 'is a list'],
  [{ age: 300 }, 'uint8', 'uint8 cannot hold'],
  [{ age: null }, 'int32', 'int32 cannot hold'],
  [{ age: 2 }, 'bool', 'bool cannot hold'],
  [[[1, 2]], 'float32', '2 values, for 1 columns'],
  [[1], 'float32', 'Row 1 is 1'],
])('table.toTensor refuses %j as %s', ([rows, type, words]) =>
  expect(runStep(toTensor, { rows }, { columns: ['age'], type })).rejects.toThrow(words),
);

test('table.toTensor asks for the order of columns that JavaScript has sorted', async () => {
  await expect(runStep(toTensor, { rows: { age: 1, 2020: 2 } })).rejects.toThrow('"2020" is named by a number');
  expect(await runStep(toTensor, { rows: { 1: 6, 0: 5 } })).toEqual({ tensor: floats([1, 2], [5, 6]) });
});

test('table.fromTensor gives the rows back, with every digit', async () => {
  const options = { columns: ['id', '__proto__'] };
  const { tensor } = await runStep(toTensor, { rows: [['9007199254740993', 7]] }, { ...options, type: 'int64' });
  const { rows } = await runStep(fromTensor, { tensor }, options);
  expect(rows.map(Object.entries)).toEqual([
    [
      ['id', 9007199254740993n],
      ['__proto__', 7],
    ],
  ]);
  expect(await runStep(fromTensor, { tensor: floats([2], [1, 2]) })).toEqual({ rows: [{ 0: 1 }, { 0: 2 }] });
  await expect(runStep(fromTensor, { tensor }, { columns: ['id'] })).rejects.toThrow('not rows of 1 columns');
});

test('table.score feeds fields by name, and tells of missing and rejected values', async () => {
  const model = {
    inputs: [
      { name: 'age', type: 'float64', shape: [null] },
      { name: 'job', type: 'string', shape: [null, 1] },
    ],
    run: async ({ age, job }) => ({
      age,
      job,
      _error: { ...job, data: job.data.map((each) => (each === 'spy' ? 'That is no job.' : '')) },
    }),
  };
  const scored = async (rows) => (await runStep(score, { rows }, { model: 'm' }, { model })).rows;
  expect(await scored([{ job: 7, age: '30', id: 1 }, { age: null }, [4, 'cook']])).toEqual([
    { age: 30, job: '7' },
    { age: null, job: null },
    { age: 4, job: 'cook' },
  ]);
  await expect(scored([{}, { job: 'spy' }])).rejects.toThrow('Row 2: That is no job.');
  expect(
    await runStep(score, { rows: [{}, { job: 'spy' }] }, { model: 'm', keepRejected: true }, { model }),
  ).toMatchObject({
    rows: [{ _error: null }, { _error: 'That is no job.' }],
  });
  await expect(scored({ a_ge: 1, job: 'cook' })).rejects.toThrow('the model takes "age"');
  await expect(scored({ Age: 1, job: 'cook' })).rejects.toThrow('the model takes "age"');
  await expect(scored({ x: 1 })).rejects.toThrow('no field of the model');
});
