import { InferloomError } from '@inferloom/core/errors';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { modelFiles, runStep } from '../../../../test/oracles/vision/tools';
import { compileProcess } from './datavec/process';
import { transform } from './transform';

const tagged = (name, fields = {}) => ({ '@class': `org.datavec.api.transform.${name}`, ...fields });
const processOf = (...actionList) => ({
  initialSchema: tagged('Schema', {
    columns: [
      tagged('StringMetaData', { name: 'first' }),
      { Categorical: { name: 'size', stateNames: ['S', 'L'] } },
      { Double: { name: 'x', minAllowedValue: 0 } },
    ],
  }),
  actionList,
});
const matching = (regex) => ({
  filter: { ConditionFilter: { condition: { StringRegexColumnCondition: { columnName: 'first', regex } } } },
});
const PROCESS = processOf(
  { filter: tagged('FilterInvalidValues', { columnsToFilterIfInvalid: ['x'] }) },
  matching('skip\\s\\d+'),
  { transform: tagged('AppendStringColumnTransform', { columnName: 'first', toAppend: 'two' }) },
  { transform: { CategoricalToOneHotTransform: { columnName: 'size' } } },
  { transform: tagged('DoubleMathOpTransform', { columnName: 'x', mathOp: 'ReverseDivide', scalar: 1 }) },
);

test('a process runs from the config or from a file, on records or lists', async () => {
  const rows = [{ x: 4, size: 'L', first: 'value' }, ['a', 'S', -1], ['skip 12', 'S', 1], ['short'], [7, 'S', '0.5']];
  const expected = {
    rows: [
      { first: 'valuetwo', 'size[S]': 0, 'size[L]': 1, x: 0.25 },
      { first: '7two', 'size[S]': 1, 'size[L]': 0, x: 2 },
    ],
    columns: ['first', 'size[S]', 'size[L]', 'x'],
  };
  expect(await runStep(transform, { rows }, { process: PROCESS })).toEqual(expected);
  const file = modelFiles(`\ufeff${JSON.stringify(PROCESS, null, '\t').replaceAll('\n', '\r\n')}`);
  expect(await runStep(transform, { rows }, { file: 'p' }, { file: { name: 'p', file } })).toEqual(expected);
  await expect(runStep(transform, { rows: [rows[0], ['a', 'M', 1]] }, { process: PROCESS })).rejects.toThrow(
    'In row 2, at action 4 (CategoricalToOneHotTransform): "size" is "M", not one of "S", "L".',
  );
});

test.for([
  [
    processOf(
      { reducer: {} },
      { transform: { '@class': 'com.example.RemoveColumnsTransform' } },
      { filter: { ConditionFilter: { condition: { SequenceLengthCondition: {} } } } },
    ),
    '"reducer", "com.example.RemoveColumnsTransform", "SequenceLengthCondition"',
  ],
  [processOf({ transform: { RemoveColumnsTransform: { columnsToRemove: ['frist'] } } }), 'Did you mean "first"'],
  [processOf({ transform: { RenameColumnsTransform: { oldNames: ['x'], newNames: ['size'] } } }), 'Two columns'],
  [processOf({ transform: { IntegerToOneHotTransform: { columnName: 'x', minValue: 0, maxValue: 2e9 } } }), '10000'],
  [processOf(matching('\\p{Alpha}+')), 'only Java'],
  [processOf(matching('a++')), 'cannot be used'],
  ['{"actionList": [', 'neither JSON nor YAML'],
])('case %# is refused as the config is checked', ([process, words]) =>
  expect(transform.options.safeParse({ process }).error.issues[0].message).toContain(words),
);

test('a damaged process runs, or gives our error', () => {
  const text = JSON.stringify(PROCESS);
  const parts = [...text.matchAll(/"[^"]*"|\d+/g)];
  const replacement = fc.oneof(
    fc.json({ maxDepth: 1 }),
    fc.constantFrom('"constructor"', ...parts.map(([part]) => part)),
  );
  fc.assert(
    fc.property(fc.constantFrom(...parts), replacement, ({ 0: part, index }, other) => {
      try {
        compileProcess(text.slice(0, index) + other + text.slice(index + part.length)).apply(['a', 'S', 1]);
      } catch (thrown) {
        expect(thrown).toBeInstanceOf(InferloomError);
      }
    }),
    { seed: 1, numRuns: 60 },
  );
});
