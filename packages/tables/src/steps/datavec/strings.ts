// Transforms of text and of categories.
import { quoted } from '@inferloom/core';
import { type Action, addColumn, expandColumn, mapColumn, type Readers } from './action';
import { type Cell, type Column, findColumn, toInteger, toText, wrongValue } from './cells';
import { javaRegex, javaReplacement } from './java';
import { invalidProcess, type Spec } from './spec';

export const MAX_COLUMNS = 10_000;

/** `read` gives the change, from the settings. */
const mapTexts =
  (read: (spec: Spec) => (text: string) => string): Readers[string] =>
  (spec, columns) => {
    const change = read(spec);
    return mapColumn(spec, columns, { type: 'String' }, (cell, column) => change(toText(cell, column)));
  };

function indexer(states: string[]): (cell: Cell, column: Column) => number {
  const indices = new Map(states.map((state, index) => [state, index]));
  return (cell, column) => {
    const index = indices.get(toText(cell, column));
    if (index === undefined) throw wrongValue(cell, column, `one of ${quoted(states)}`);
    return index;
  };
}

function statesOf(spec: Spec, columns: Column[]): string[] {
  const [, { name, type, states }] = findColumn(columns, spec.text('columnName'));
  if (states) return states;
  throw invalidProcess(`"${name}" is a column of ${type}, and not of categories.`);
}

function oneHot(spec: Spec, columns: Column[], states: string[], read: (cell: Cell, column: Column) => Cell): Action {
  const [name, indexOf] = [spec.text('columnName'), indexer(states)];
  const made = states.map((state): Column => ({ name: `${name}[${state}]`, type: 'Integer', least: 0, most: 1 }));
  return expandColumn(spec, columns, made, (cell, column) => {
    const hot = indexOf(read(cell, column), column);
    return states.map((_, index) => (index === hot ? 1n : 0n));
  });
}

const CASES = { LOWER: (text: string) => text.toLowerCase(), UPPER: (text: string) => text.toUpperCase() };

export const TEXT_TRANSFORMS: Readers = {
  ConvertToString: mapTexts(() => String),
  ConvertToStringTransform: mapTexts(() => String),
  ChangeCaseStringTransform: mapTexts((spec) => spec.choice('caseType', CASES)),
  RemoveWhiteSpaceTransform: mapTexts(() => (text) => text.replace(/[ \t-\r]/g, '')),
  AppendStringColumnTransform: mapTexts((spec) => {
    const end = spec.text('toAppend');
    return (text) => text + end;
  }),
  ReplaceEmptyStringTransform: mapTexts((spec) => {
    const value = spec.text('value');
    return (text) => text || value;
  }),
  StringMapTransform: mapTexts((spec) => {
    const map = spec.map('map');
    return (text) => map.get(text) ?? text;
  }),
  MapAllStringsExceptListTransform: mapTexts((spec) => {
    const [kept, value] = [new Set(spec.texts('exceptions')), spec.text('newValue')];
    return (text) => (kept.has(text) ? text : value);
  }),
  ReplaceStringTransform: mapTexts((spec) => {
    const rules = [...spec.map('map')].map(([from, to]) => [javaRegex(from, 'each'), javaReplacement(to)] as const);
    return (given) => rules.reduce((text, [from, to]) => text.replace(from, to), given);
  }),
  ConcatenateStringColumns(spec, columns) {
    const [names, delimiter] = [spec.texts('columnsToConcatenate'), spec.text('delimiter')];
    return addColumn(spec, columns, { type: 'String' }, { names, read: toText }, (texts) => texts.join(delimiter));
  },

  StringToCategoricalTransform: (spec, columns) =>
    mapColumn(spec, columns, { type: 'Categorical', states: spec.texts('stateNames') }, (cell) => cell),
  CategoricalToIntegerTransform(spec, columns) {
    const states = statesOf(spec, columns);
    const [made, indexOf] = [{ type: 'Integer', least: 0, most: states.length - 1 } as const, indexer(states)];
    return mapColumn(spec, columns, made, (cell, column) => BigInt(indexOf(cell, column)));
  },
  CategoricalToOneHotTransform: (spec, columns) => oneHot(spec, columns, statesOf(spec, columns), (cell) => cell),
  IntegerToOneHotTransform(spec, columns) {
    const [least, most] = [spec.integer('minValue'), spec.integer('maxValue')];
    if (most - least >= MAX_COLUMNS) throw invalidProcess(`It makes over ${MAX_COLUMNS} columns.`);
    const states = Array.from({ length: Number(most - least) + 1 }, (_, index) => String(least + BigInt(index)));
    return oneHot(spec, columns, states, (cell, column) => toInteger(cell, column, 32));
  },
  IntegerToCategoricalTransform(spec, columns) {
    const map = spec.map('map');
    const [states, indexOf] = [[...map.values()], indexer([...map.keys()])];
    const name = (cell: Cell, column: Column): Cell => states[indexOf(toInteger(cell, column, 32), column)] as string;
    return mapColumn(spec, columns, { type: 'Categorical', states }, name);
  },
  StringListToCategoricalSetTransform(spec, columns) {
    const [names, tokens] = [spec.texts('newColumnNames'), spec.texts('categoryTokens')];
    if (names.length !== tokens.length) throw invalidProcess('It needs a new name for each token.');
    const [delimiter, indexOf] = [javaRegex(spec.text('delimiter'), 'each'), indexer(tokens)];
    const made = names.map((name): Column => ({ name, type: 'Categorical', states: ['true', 'false'] }));
    return expandColumn(spec, columns, made, (cell, column) => {
      const parts = toText(cell, column).split(delimiter);
      // Java drops empty parts at the end.
      const present = new Set(parts.slice(0, parts.findLastIndex(Boolean) + 1).map((part) => indexOf(part, column)));
      return tokens.map((_, index) => String(present.has(index)));
    });
  },
};
