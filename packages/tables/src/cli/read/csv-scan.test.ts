import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bindTable } from '../bind';
import { parseNumber } from '../numbers';
import { openCsv } from './csv';
import { recordSplitter } from './csv-records';
import { readLines } from './text';

const number = fc.stringMatching(/^-?\d{0,9}[.,]?\d{0,9}$/);
const odd = fc.constantFrom('', '-0', '-', '.', '1e3', '+1', ' 1', '1.2.3', 'NA', 'é', '"1"', '""', '"', '5"', '"a"b');
const quoted = fc.constantFrom('"1,5"', '"a""b"', '"a\nb"', '"a;\t"');
const cell = fc.oneof({ arbitrary: number, weight: 5 }, { arbitrary: odd, weight: 2 }, quoted);

const valuesOf = (rows, numbers) =>
  rows.map((row) => row.map((each) => (typeof each === 'number' ? numbers[each] : each)));

test('the fast path gives the cells, numbers, lines and errors of the general one', () => {
  const property = fc.property(
    fc.array(fc.array(fc.array(cell, { maxLength: 5 }), { maxLength: 4 }), { maxLength: 3 }),
    fc.constantFrom(',', ';', '\t', ' ', '.', '1', '-'),
    fc.constantFrom('.', ','),
    fc.uint8Array({ max: 1, maxLength: 4 }),
    (groups, delimiter, decimal, isFloat) => {
      const pieces = groups.map((rows) => rows.map((row) => `${row.join(delimiter)}\n`).join(''));
      const [general, fast] = [recordSplitter(delimiter), recordSplitter(delimiter)];
      for (const [index, piece] of [...pieces, ''].entries()) {
        const isLast = index === pieces.length;
        const expected = general(piece, isLast);
        const { numbers, ...block } = fast(piece, isLast, { isFloat, decimal });
        const rows = expected.rows.map((row, at) =>
          row.map((text, place) =>
            isFloat[place] && typeof block.rows[at]?.[place] === 'number' ? parseNumber(text, decimal) : text,
          ),
        );
        expect({ ...block, rows: valuesOf(block.rows, numbers) }).toEqual({ ...expected, rows });
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('every character but a quote or a line break can be the delimiter', () => {
  const delimiters = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code)).filter(
    (c) => !/["\r\n]/.test(c),
  );
  for (const d of [...delimiters, '§']) {
    expect(recordSplitter(d)(`é${d}${d}ü\n`).rows, d).toEqual([['é', '', 'ü']]);
    expect(recordSplitter(d)(`"é${d}"${d}ü\n`).rows, d).toEqual([[`é${d}`, 'ü']]);
  }
});

test('only the columns of float inputs become numbers, so that text and long integers stay exact', async () => {
  const pieces = (async function* () {
    yield `a,b,c,d\n${'1,2,3,4\n'.repeat(500)}`;
    yield '-1.50,007,08,09\n';
  })();
  const table = await openCsv(pieces, {}, []);
  const pipeline = { inputs: { x: 'tensor', n: 'tensor', s: 'string' }, tensors: { n: { type: 'int64' } } };
  const columns = { x: ['a', 'b'], n: ['c'], s: ['b'] };
  table.readAsFloats(new Set(bindTable(table, pipeline, { columns, keep: [] }, {}).floatPlaces));
  const rows = [];
  for await (const block of table.blocks) rows.push(...valuesOf(block.rows, block.numbers));
  expect(rows.at(-1)).toEqual([-1.5, '007', '08', '09']);
});

test('text is decoded alike wherever its ASCII chunks fall', async () => {
  const bytes = fc.constantFrom([97], [49, 10], [0xc3, 0xa9], [0xef, 0xbb, 0xbf], [97, 98, 99], [0xc3]);
  const property = fc.asyncProperty(fc.array(bytes), fc.integer({ min: 1, max: 5 }), async (parts, size) => {
    const whole = Uint8Array.from([...parts.flat(), 10]);
    async function read(step) {
      const chunks = (async function* () {
        for (let at = 0; at < whole.length; at += step) yield whole.subarray(at, at + step);
      })();
      let text = '';
      for await (const piece of readLines(chunks)) text += piece;
      return text;
    }
    expect(await read(size).catch(String)).toBe(await read(whole.length).catch(String));
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
