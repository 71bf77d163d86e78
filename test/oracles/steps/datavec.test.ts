import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { compileProcess } from '../../../packages/tables/src/steps/datavec/process';
import { needs } from '../../support/paths';
import { runJava } from '../dl4j/java';

/** Those of Processes.java, as JSON would bring them. */
const ROWS = [
  ['Ab c\t', 'red', 2, 7, 0.25, 0.1],
  ['', 'blue', -7, -9007199254740993n, -3, -2.5],
  ['a,b', 'green', 2147483647, 0, 1.5e10, 3e-5],
  ['12.5', 'pink', 0, 3, Number.NaN, 16777216],
  ['b', 'red', '1', '4', '1e-4', '2'],
  ['b', 'green', '', 'x', '', 'y'],
];

/** Java's logarithms and the like may differ in the last bit. */
const near = (wanted) => ({
  asymmetricMatch: (value) =>
    typeof value === 'number' && (Object.is(value, wanted) || Math.abs(value / wanted - 1) < 1e-15),
  toString: () => String(wanted),
  toAsymmetricMatcher: () => String(wanted),
  $$typeof: Symbol.for('jest.asymmetricMatcher'),
});

function readCell(described) {
  const [, kind, text] = /^(\w+):(.*)$/s.exec(described);
  if (kind === 'Int' || kind === 'Long') return BigInt(text);
  return { Text: text, Boolean: text === 'true' }[kind] ?? near(Number(text));
}

function outcomeOf(process, row) {
  try {
    return process.apply(row) ?? 'removed';
  } catch (thrown) {
    expect(thrown.code).toBe('invalid-input');
    return 'refused';
  }
}

test.for(['current', '0.9.1'])('processes that DataVec (%s) saved give what it gives', async (version, context) => {
  needs(context, 'java', 'slow');
  const folder = mkdtempSync(join(tmpdir(), 'inferloom-datavec-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const source = readFileSync(new URL('Processes.java', import.meta.url), 'utf8');
  const file = join(folder, 'Processes.java');
  writeFileSync(file, version === 'current' ? source : source.replace(/^.*\/\/ since 1\.0$/gm, ''));
  const cases = (await runJava(file, [], version)).match(/^\{.*/gm).map((line) => JSON.parse(line));
  expect(cases.length).toBeGreaterThan(100);

  for (const { name, json, yaml, names, types, results } of cases) {
    const expected = results.map((result) => (Array.isArray(result) ? result.map(readCell) : result));
    for (const saved of [json, yaml]) {
      const process = compileProcess(saved);
      expect
        .soft(
          process.final.map((column) => [column.name, column.type]),
          name,
        )
        .toEqual(names.map((each, i) => [each, types[i]]));
      expect
        .soft(
          ROWS.map((row) => outcomeOf(process, row)),
          name,
        )
        .toEqual(expected);
    }
  }
});
