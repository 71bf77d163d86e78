// DataVec's TransformProcess, for single records.
import { failure, InferloomError, isRecord, quoted, reasonOf } from '@inferloom/core';
import type { Action, Readers } from './action';
import { type Cell, type Column, namesOf, readColumn, toCell } from './cells';
import { COLUMN_TRANSFORMS } from './columns';
import { CONDITIONAL_ACTIONS, CONDITIONS, LENGTH_FILTERS } from './conditions';
import { NUMBER_TRANSFORMS } from './numbers';
import { invalidProcess, parseSaved, Spec } from './spec';
import { MAX_COLUMNS, TEXT_TRANSFORMS } from './strings';

const MAX_TEXT = 4_000_000;
const ACTIONS: Readers = {
  ...COLUMN_TRANSFORMS,
  ...NUMBER_TRANSFORMS,
  ...TEXT_TRANSFORMS,
  ...CONDITIONAL_ACTIONS,
  ...LENGTH_FILTERS,
};

export interface Process {
  initial: Column[];
  final: Column[];
  /** Gives `undefined` for a row that a filter removes. A bigint is an int or a long, and a number a double or a float. */
  apply(values: readonly unknown[], row?: number): Cell[] | undefined;
}

/** `saved` is JSON or YAML, or what that parses to. */
export function compileProcess(saved: unknown): Process {
  try {
    if (typeof saved === 'string' && saved.length > MAX_TEXT) throw invalidProcess('It is over the limit of 4 MB.');
    return compile(new Spec(typeof saved === 'string' ? parseSaved(saved) : saved, 'A TransformProcess'));
  } catch (thrown) {
    throw thrown instanceof InferloomError ? thrown : invalidProcess(`It cannot be read: ${reasonOf(thrown)}`);
  }
}

function compile(process: Spec): Process {
  const schema = process.spec('initialSchema');
  const specs = process.list('actionList', readAction);
  const unknown = [
    ...(schema.type === 'Schema' ? [] : [schema.type]),
    ...specs.flatMap((spec) => unknownIn(spec, ACTIONS)),
  ];
  if (unknown.length > 0) {
    const reason = `The process has ${quoted([...new Set(unknown)])}, which cannot be run.`;
    throw failure('unsupported-model', reason, 'Do that in another step. docs/reference/transforms.md lists what can.');
  }

  const initial = checked(schema.specs('columns').map(readColumn));
  let final = initial;
  const nameOf = (index: number): string => `action ${index + 1} (${specs[index]?.type})`;
  const actions = specs.map((spec, index): Action => {
    try {
      const action = (ACTIONS[spec.type] as Readers[string])(spec, final);
      final = checked(action.columns);
      return action;
    } catch (thrown) {
      throw invalidProcess(`In ${nameOf(index)}: ${reasonOf(thrown)}`);
    }
  });
  const dropsWrongLength = Object.hasOwn(LENGTH_FILTERS, specs[0]?.type ?? '');

  function apply(values: readonly unknown[], row = 0): Cell[] | undefined {
    if (values.length !== initial.length) {
      if (dropsWrongLength) return undefined;
      const reason = `Row ${row + 1} has ${values.length} values, for the columns ${quoted(namesOf(initial))}.`;
      throw failure('invalid-input', reason, 'Give one for each column.');
    }
    let cells: Cell[] | undefined = initial.map((column, index) => toCell(values[index], column));
    let at = 0;
    try {
      for (; cells && at < actions.length; at++) cells = (actions[at] as Action).apply(cells);
      return cells;
    } catch (thrown) {
      const reason = `In row ${row + 1}, at ${nameOf(at)}: ${reasonOf(thrown)}`;
      throw failure('invalid-input', reason, 'Correct the value, or filter such rows out first.');
    }
  }
  return { initial, final, apply };
}

/** An action has one key, which says what sort it is. */
function readAction(node: unknown): Spec | undefined {
  const [sort, value] = Object.entries(isRecord(node) ? node : {}).find(([, member]) => member != null) ?? [];
  if (sort === undefined) return undefined;
  return sort === 'transform' || sort === 'filter' ? new Spec(value) : new Spec({}, sort);
}

function unknownIn(spec: Spec, known: object): string[] {
  if (!Object.hasOwn(known, spec.type)) return [spec.type];
  const inner = [
    ...(spec.has('condition') ? [spec.spec('condition')] : []),
    ...(spec.has('conditions') ? spec.specs('conditions') : []),
  ];
  return inner.flatMap((each) => unknownIn(each, CONDITIONS));
}

function checked(columns: Column[]): Column[] {
  if (columns.length > MAX_COLUMNS) throw invalidProcess(`There are over ${MAX_COLUMNS} columns.`);
  const seen = new Set<string>();
  const twice = columns.find(({ name }) => seen.size === seen.add(name).size);
  if (twice) throw invalidProcess(`Two columns are named "${twice.name}".`);
  return columns;
}
