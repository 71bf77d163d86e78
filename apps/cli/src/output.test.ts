import { timeLeft } from '@inferloom/command/progress';
import { formatTable } from '@inferloom/command/table';
import { toJson } from '@inferloom/core/values/json';
import { expect, test } from 'vitest';
import { rowsOf } from './run-table';

const cellsOf = (rows) =>
  formatTable(rows)
    .split('\n')
    .toSpliced(1, 1)
    .map((line) => line.split(/ {2,}/));

test('typed arrays print as plain arrays, and int64 keeps every digit', () => {
  const value = {
    a: Float32Array.of(0.5, Number.NaN),
    b: BigInt64Array.of(2n ** 53n + 1n),
    c: undefined,
    d: ['"', null],
  };
  expect(toJson(value)).toBe('{"a":[0.5,null],"b":[9007199254740993],"d":["\\"",null]}');
});

test('the time left follows the pace so far', () => {
  expect([timeLeft(2000, 1, 4), timeLeft(60_000, 10, 110)]).toEqual([', 6 s left', ', 10 min left']);
});

test('a list of records has a row each, and a list of vectors does not spread into columns', () => {
  const box = { x: 1, y: 2, width: 3, height: 4 };
  expect(cellsOf(rowsOf('a', { faces: [{ box }, { box }] }, 5))).toEqual([
    ['input', 'ms', 'faces', 'box'],
    ['a', '5', '1', '3×4 at 1, 2'],
    ['', '2', '3×4 at 1, 2'],
  ]);
  expect(cellsOf(rowsOf('a', { vectors: [new Float32Array(128)] }, 5))[1]).toEqual(['a', '5', '1 item']);
});

test("an output's name takes no other's column, and control characters are replaced", () => {
  const rows = [...rowsOf('a\u001b[2J', { input: [{ ms: 7 }] }, 5), ...rowsOf('b', { constructor: [] }, 6)];
  expect(cellsOf(rows)).toEqual([
    ['input', 'ms', 'outputs.input', 'outputs.input.ms', 'constructor'],
    ['a\uFFFD[2J', '5', '1', '7'],
    ['b', '6', 'none'],
  ]);
});
