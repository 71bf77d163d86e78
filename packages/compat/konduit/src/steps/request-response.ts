import {
  choice,
  defineStep,
  described,
  describeValue,
  type Fields,
  failure,
  isRecord,
  optional,
  options,
  quoted,
} from '@inferloom/core';
import * as z from 'zod/mini';
import { IMAGE_KEY, mapValues } from '../values';
import { cellType, convert, plain } from './cells';

const slot = options({
  key: z.string(),
  type: cellType,
  record: z.optional(z.int().check(z.gte(0), z.lte(10_000))),
  optional: z.optional(z.boolean()),
});
/** Where a named input or output is stored: under a key, or as the next cell of a record. */
export type Slot = z.output<typeof slot>;

const names = optional('For each name: its key, or the record whose next cell it is.', z.record(z.string(), slot));

function gather(inputs: Record<string, unknown>, slots: [string, Slot][]): unknown {
  const missing = slots.filter(([name, { optional }]) => !optional && inputs[name] === undefined).map(([name]) => name);
  if (missing.length > 0) throw failure('invalid-input', `The input ${quoted(missing)} is missing.`, 'Send it.');
  const given = slots.filter(([name]) => inputs[name] !== undefined);
  if (slots[0]?.[1].record === undefined)
    return Object.fromEntries(given.map(([name, { key }]) => [key, inputs[name]]));
  const records: unknown[][] = [];
  for (const [name, { record = 0 }] of given) records[record] = [...(records[record] ?? []), inputs[name]];
  return Array.from(records, (cells = []) => cells);
}

export const request = defineStep({
  name: 'konduit.request',
  description: "Gathers a pipeline's inputs as Konduit's records, or as its map of named values.",
  options: options({
    whole: described('Which of the two. With no `names`, this is also the one input.', choice('records', 'data')),
    names,
  }),
  inputs: { '*': 'json' },
  outputs: { values: 'json', isServed: 'boolean' },
  ports: ({ whole, names = { [whole]: {} as Slot } }) => ({
    inputs: Object.fromEntries([...Object.keys(names), '@request'].map((name) => [`${name}?`, 'json'])) as Fields,
  }),
  run(inputs, { options: { whole, names } }) {
    const sent = inputs['@request'] as { values: unknown; pictures: unknown[] } | undefined;
    const restore = (part: object): unknown => {
      const index = (part as Record<string, unknown>)[IMAGE_KEY];
      return typeof index === 'number' ? sent?.pictures[index] : undefined;
    };
    const values = sent
      ? mapValues(sent.values, restore)
      : names
        ? gather(inputs, Object.entries(names))
        : inputs[whole];
    if (whole === 'data' ? isRecord(values) : Array.isArray(values) && values.every(Array.isArray))
      return { values, isServed: sent !== undefined };
    const form = whole === 'data' ? 'an object of named values' : 'a list of records, each a list of cells';
    throw failure('invalid-input', `The input "${whole}" is ${describeValue(values)}.`, `Send ${form}.`);
  },
});

/** Where more records came than there are names, as from several rows, a name has the list of its cells. */
function scatter(values: unknown, slots: [string, Slot][]): Record<string, unknown> {
  if (!Array.isArray(values))
    return Object.fromEntries(slots.map(([name, { key }]) => [name, plain((values as Record<string, unknown>)[key])]));
  const count = new Set(slots.map(([, { record }]) => record)).size;
  const entries = slots.map(([name, { record, type }], place) => {
    const column = slots.slice(0, place).filter(([, earlier]) => earlier.record === record).length;
    const cells = values
      .filter((_, index) => index % count === record)
      .map(({ [column]: cell }) => (type === 'json' && cell != null ? convert(cell, type, name) : plain(cell)));
    return [name, cells.length === 1 ? cells[0] : cells];
  });
  return Object.fromEntries(entries);
}

export const response = defineStep({
  name: 'konduit.response',
  description: "Gives Konduit's records, or its map of values, as a pipeline's outputs.",
  options: options({ names }),
  inputs: { 'values?': 'json', 'isServed?': 'boolean', 'objects?': 'json' },
  outputs: { tensors: { '*': 'tensor' }, values: { '*': 'json' }, 'whole?': 'json', 'response?': 'json' },
  run({ values, isServed, objects }, { options: { names } }) {
    if (values === undefined) {
      const reason = 'A switch sent this request away from the step that gives the result.';
      throw failure('invalid-input', reason, 'Join the branches with an ANY step.');
    }
    if (isServed) return { tensors: {}, values: {}, response: { values, objects } };
    if (names) {
      const named = scatter(values, Object.entries(names));
      return { tensors: named as never, values: named };
    }
    const entries = Object.entries(values as object).map(([key, value]) => [key, plain(value)]);
    return { tensors: {}, values: {}, whole: Array.isArray(values) ? plain(values) : Object.fromEntries(entries) };
  },
});
