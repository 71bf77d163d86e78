// Conditions, and the filters and transforms that have one.
import type { Action, Readers } from './action';
import { type Cell, type Column, findColumn, isValid, readWritable, toDouble, toText } from './cells';
import { javaRegex } from './java';
import { ARITHMETIC, type Arithmetic, savedNumber } from './numbers';
import { asText, invalidProcess, type Spec } from './spec';

type Test = (row: Cell[]) => boolean;
type CellTest = (cell: Cell, column: Column) => boolean;
type Comparison = <T extends number | string>(a: T, b: T) => boolean;

const EQUALITIES: Record<string, Comparison> = { Equal: (a, b) => a === b, NotEqual: (a, b) => a !== b };
const COMPARISONS: Record<string, Comparison> = {
  ...EQUALITIES,
  LessThan: (a, b) => a < b,
  LessOrEqual: (a, b) => a <= b,
  GreaterThan: (a, b) => a > b,
  GreaterOrEqual: (a, b) => a >= b,
};

const JUNCTIONS: Record<string, (tests: Test[], row: Cell[]) => boolean> = {
  AND: (tests, row) => tests.every((test) => test(row)),
  OR: (tests, row) => tests.some((test) => test(row)),
  NOT: (tests, row) => !tests.some((test) => test(row)),
  XOR: (tests, row) => tests.filter((test) => test(row)).length === 1,
};

const onColumn =
  (read: (spec: Spec) => CellTest): Readers<Test>[string] =>
  (spec, columns) => {
    const [[index, column], test] = [findColumn(columns, spec.text('columnName')), read(spec)];
    return (row) => test(row[index] as Cell, column);
  };

/** A comparison of numbers, or of text if `arithmetic` is not given. */
const comparing = (arithmetic?: Arithmetic): Readers<Test>[string] =>
  onColumn((spec) => {
    const [read, op] = [arithmetic?.read ?? toText, spec.text('op')];
    if (op === 'InSet' || op === 'NotInSet') {
      const set = new Set(spec.list<number | string>('set', arithmetic?.saved ?? asText));
      return (cell, column) => set.has(read(cell, column)) === (op === 'InSet');
    }
    const compare = spec.choice('op', arithmetic ? COMPARISONS : EQUALITIES);
    const value = arithmetic ? savedNumber(spec, 'value', arithmetic) : spec.text('value');
    return (cell, column) => compare(read(cell, column), value);
  });

export const CONDITIONS: Readers<Test> = {
  DoubleColumnCondition: comparing(ARITHMETIC.Double),
  FloatColumnCondition: comparing(ARITHMETIC.Float),
  IntegerColumnCondition: comparing(ARITHMETIC.Integer),
  LongColumnCondition: comparing(ARITHMETIC.Long),
  TimeColumnCondition: comparing(ARITHMETIC.Long),
  StringColumnCondition: comparing(),
  CategoricalColumnCondition: comparing(),
  BooleanColumnCondition: onColumn(() => (cell, column) => toText(cell, column).toLowerCase() === 'true'),
  NaNColumnCondition: onColumn(() => (cell, column) => Number.isNaN(toDouble(cell, column))),
  InfiniteColumnCondition: onColumn(() => (cell, column) => Math.abs(toDouble(cell, column)) === Infinity),
  NullWritableColumnCondition: onColumn(() => (cell) => cell === null),
  InvalidValueColumnCondition: onColumn(() => (cell, column) => !isValid(cell, column)),
  StringRegexColumnCondition: onColumn((spec) => {
    const pattern = javaRegex(spec.text('regex'), 'whole');
    return (cell, column) => pattern.test(toText(cell, column));
  }),
  BooleanCondition(spec, columns) {
    const join = spec.choice('type', JUNCTIONS);
    const tests = spec.specs('conditions').map((each) => readCondition(each, columns));
    return (row) => join(tests, row);
  },
};

function readCondition(spec: Spec, columns: Column[]): Test {
  if (!Object.hasOwn(CONDITIONS, spec.type)) throw invalidProcess(`${spec.type} is not a condition.`);
  return (CONDITIONS[spec.type] as Readers<Test>[string])(spec, columns);
}

const removing = (columns: Column[], test: Test): Action => ({
  columns,
  apply: (row) => (test(row) ? undefined : row),
});

/** `choose` gives the new value, or `undefined` to keep the old. */
function replacing(spec: Spec, columns: Column[], choose: (holds: boolean, row: Cell[]) => Cell | undefined): Action {
  const [index] = findColumn(columns, spec.text('columnToReplace'));
  const test = readCondition(spec.spec('condition'), columns);
  return {
    columns,
    apply(row) {
      const value = choose(test(row), row);
      if (value !== undefined) row[index] = value;
      return row;
    },
  };
}

/** These remove a row that has the wrong number of values too. */
export const LENGTH_FILTERS: Readers = {
  InvalidNumColumns: (_, columns) => removing(columns, () => false),
  InvalidNumCols: (_, columns) => removing(columns, () => false),
  FilterInvalidValues(spec, columns) {
    const names = spec.has('columnsToFilterIfInvalid') ? spec.texts('columnsToFilterIfInvalid') : undefined;
    const checked = names?.map((name) => findColumn(columns, name)) ?? [...columns.entries()];
    return removing(columns, (row) => checked.some(([index, column]) => !isValid(row[index] as Cell, column)));
  },
};

export const CONDITIONAL_ACTIONS: Readers = {
  ConditionFilter: (spec, columns) => removing(columns, readCondition(spec.spec('condition'), columns)),
  ConditionalReplaceValueTransform(spec, columns) {
    const value = readWritable(spec.spec('newValue'));
    return replacing(spec, columns, (holds) => (holds ? value : undefined));
  },
  ConditionalReplaceValueTransformWithDefault(spec, columns) {
    const [yes, no] = [readWritable(spec.spec('yesVal')), readWritable(spec.spec('noVal'))];
    return replacing(spec, columns, (holds) => (holds ? yes : no));
  },
  ConditionalCopyValueTransform(spec, columns) {
    const [source] = findColumn(columns, spec.text('sourceColumn'));
    return replacing(spec, columns, (holds, row) => (holds ? row[source] : undefined));
  },
};
