// Steps that convert between the second generation's map of values and the inputs and outputs of native steps.

import {
  castTensor,
  choice,
  defineStep,
  described,
  describeTensor,
  describeValue,
  failure,
  isTensor,
  mapValues,
  optional,
  options,
  quoted,
  suggest,
  unstack,
  withDefault,
} from '@inferloom/core';
import * as z from 'zod/mini';
import { METADATA } from '../values';
import { cellTypes, convert } from './cells';

export const DATA = { '*': 'json' } as const;

type Data = Record<string, unknown>;

export const keysOf = (data: Data): string[] => Object.keys(data).filter((key) => key !== METADATA);

/** A value for each row, or the only row's alone. */
export const column = <Row>(rows: readonly Row[], read: (row: Row) => unknown): unknown =>
  rows.length === 1 ? read(rows[0] as Row) : rows.map(read);

export function lookUp(data: Data, key: string): unknown {
  if (Object.hasOwn(data, key)) return data[key];
  throw failure('invalid-input', `There is no value "${key}".`, suggest(key, keysOf(data), 'values'));
}

/** The key of the only tensor, or else of the only value. */
export function onlyKey(data: Data, remedy: string): string {
  const tensors = keysOf(data).filter((key) => isTensor(data[key]));
  const keys = tensors.length > 0 ? tensors : keysOf(data);
  if (keys.length === 1) return keys[0] as string;
  throw failure('invalid-input', `One tensor is needed, and there are ${quoted(keys) || 'no values'}.`, remedy);
}

export const pick = defineStep({
  name: 'konduit.pick',
  description: 'Takes some values out of the map, and converts them.',
  options: options({ keys: described('The type of each.', cellTypes) }),
  inputs: { data: DATA },
  outputs: { values: DATA },
  run: ({ data }, { options: { keys } }) => ({
    values: mapValues(keys, (type, key) => convert(lookUp(data, key), type, `"${key}"`)),
  }),
});

const whole = (value: unknown): unknown => (Array.isArray(value) ? value.map(whole) : BigInt(value as number));

export const put = defineStep({
  name: 'konduit.put',
  description: "Adds a step's outputs to the map or, with no `data`, makes a map of them.",
  options: options({
    keys: optional(
      'The key for each output that is kept. By default all, by their names.',
      z.record(z.string(), z.string()),
    ),
    integers: withDefault('The outputs that are whole numbers.', z.array(z.string()), []),
  }),
  inputs: { 'data?': DATA, values: DATA },
  outputs: { data: DATA },
  run({ data, values }, { options: { keys, integers } }) {
    const pairs = keys ? Object.entries(keys) : Object.keys(values).map((name) => [name, name] as const);
    const added = pairs.map(([name, key]) => [key, integers.includes(name) ? whole(values[name]) : values[name]]);
    return { data: { ...data, ...Object.fromEntries(added) } };
  },
});

export const scores = defineStep({
  name: 'konduit.scores',
  description: 'Takes a tensor out of the map as `[rows, columns]`. `rows` is its one row, or the list of them.',
  options: options({ key: optional("By default, the only tensor's.", z.string()) }),
  inputs: { data: DATA },
  outputs: { tensor: 'tensor', rows: 'json' },
  run({ data }, { options: { key = onlyKey(data, 'Give the step an "inputName".') } }) {
    const given = convert(lookUp(data, key), 'tensor', `"${key}"`);
    if (given.shape.length > 2 || given.data.length === 0) {
      const reason = `"${key}" is ${describeTensor(given)}.`;
      throw failure('tensor-mismatch', reason, 'Give a row of numbers, or a batch of rows.');
    }
    const tensor = { ...castTensor(given, 'float64'), shape: [1, 1, ...given.shape].slice(-2) };
    return { tensor, rows: column(unstack(tensor), (row) => row) };
  },
});

export const ranks = defineStep({
  name: 'konduit.ranks',
  description: "Gives the best classes of each row as lists of scores, indices and labels; one row's alone.",
  inputs: { rows: [{ labels: [{ label: 'string', score: 'number' }], indices: 'number[]' }] },
  outputs: { score: 'json', index: 'json', label: 'json' },
  run: ({ rows }) => ({
    score: column(rows, ({ labels }) => labels.map(({ score }) => score)),
    index: column(rows, ({ indices }) => indices),
    label: column(rows, ({ labels }) => labels.map(({ label }) => label)),
  }),
});

export const log = defineStep({
  name: 'konduit.log',
  description: 'Writes a line about the map to the standard error stream, and passes it on.',
  options: options({
    level: withDefault('What the line starts with.', choice('ERROR', 'WARN', 'INFO'), 'INFO'),
    values: withDefault('Describes the values too.', z.boolean(), false),
    except: optional('Leaves out the keys that this regular expression matches whole.', z.string()),
  }),
  inputs: { data: DATA },
  outputs: { data: DATA },
  load: ({ options: { except } }) => (except === undefined ? undefined : new RegExp(`^(?:${except})$`)),
  run({ data }, { options: { level, values }, state: hidden }) {
    const shown = keysOf(data).filter((key) => !hidden?.test(key));
    const parts = shown.map((key) => JSON.stringify(key) + (values ? `: ${describeValue(data[key])}` : ''));
    console.error(`${level} ${parts.join(', ')}`);
    return { data };
  },
});
