import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openCsv } from './csv';
import { recordSplitter } from './csv-records';
import { readLines } from './text';

async function* chunksOf(bytes, size) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

async function read(content, flags = {}) {
  const table = await openCsv(readLines(chunksOf(Buffer.from(content), 5), flags.encoding), flags, []);
  const rows = [];
  for await (const block of table.blocks)
    rows.push(
      ...block.rows.map((row, i) =>
        block.errors.has(i) ? block.lines[i] : row.slice(0, table.columns.length).join('|'),
      ),
    );
  return [table.columns.join('|'), table.decimal, ...rows];
}

test('cells and lines come out the same wherever the bytes are cut', async () => {
  const cell = fc.string({ unit: fc.constantFrom('a', 'é', ',', '"', '\n', ' '), maxLength: 4 });
  const tables = fc.array(fc.tuple(cell, cell), { maxLength: 6 });
  const property = fc.asyncProperty(
    tables,
    fc.integer({ min: 1, max: 9 }),
    fc.constantFrom('\n', '\r\n', '\r'),
    async (rows, size, ending) => {
      const records = rows.map(
        (row) => `${row.map((text) => (/[,"\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text))}\n`,
      );
      const split = recordSplitter(',');
      const blocks = [];
      for await (const piece of readLines(chunksOf(Buffer.from(records.join('').replaceAll('\n', ending)), size)))
        blocks.push(split(piece));
      blocks.push(split('', true));
      expect(blocks.flatMap((block) => block.rows)).toEqual(rows);
      expect(blocks.flatMap((block) => block.lines)).toEqual(
        records.map((_, row) => records.slice(0, row).join('').split('\n').length),
      );
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test.for([
  ['a;b\n1,5;2\n', ['a|b', ',', '1,5|2']],
  ['1,5;2,5\n3,5;4,5\n', ['1|2', ',', '1,5|2,5', '3,5|4,5']],
  ['a;b\n1,234;2\n', ['a|b', '.', '1,234|2']],
  ['a;b\n1.234;2,5\n5.678;3\n', ['a|b', ',', '1.234|2,5', '5.678|3']],
  ['a, b\n1, x\n', ['a|b', '.', '1|x']],
  ['sep=|\na|b\n1|2\n', ['a|b', '.', '1|2']],
  ['\ufeffMy data,,\n,,\n a ,b,\n1,2,\n\n3,4,\n', ['a|b', '.', '1|2', '3|4']],
  ['tags,n\nx;y,1\nz;w,2\n', ['tags|n', '.', 'x;y|1', 'z;w|2']],
  ['a,b\n1,2\n"3,4\n5,6\n7\n5" disk,8\n', ['a|b', '.', '1|2', 3, '5|6', 5, '5" disk|8']],
])('the layout of %j', async ([content, expected]) => {
  expect(await read(content)).toEqual(expected);
});

test.for([
  ['0,1,2\n5,6,7\n', '--no-header'],
  ['name,2020,x\nq,1,2\n', '--no-header'],
  [Buffer.from('café,b\n1,2', 'latin1'), '--encoding'],
  [Buffer.from('a,b\n1,2', 'utf16le'), 'UTF-16'],
  ['PK\x03\x04', 'Excel'],
])('what is in doubt is refused (%#)', async ([content, remedy]) => {
  await expect(read(content)).rejects.toThrow(remedy);
});

test('a NUL in a cell, as fixed-width exports leave, does not make the file UTF-16', async () => {
  const pieces = readLines(chunksOf(Buffer.from('a,b\nx\0,1\n'), 99));
  expect((await pieces.next()).value).toBe('a,b\nx\0,1\n');
});
