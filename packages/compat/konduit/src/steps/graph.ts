import { count, defineStep, described, type Fields, failure, optional, options, suggest } from '@inferloom/core';
import * as z from 'zod/mini';
import { METADATA } from '../values';
import { convert } from './cells';
import { DATA, lookUp } from './data';

const branchCount = count.check(z.lte(500));
const sources = options({ count: described('How many inputs it has: `source1`, `source2` and so on.', branchCount) });
const namesOf = (length: number): string[] => Array.from({ length }, (_, index) => `source${index + 1}`);
const portsOf = (names: string[]): { inputs: Fields } => ({
  inputs: Object.fromEntries(names.map((name) => [name, DATA])),
});

export const merge = defineStep({
  name: 'konduit.merge',
  description: 'Joins maps of values. As in Konduit, no key may be in two of them.',
  options: sources,
  inputs: { '*': DATA },
  outputs: { data: DATA },
  ports: ({ count: length }) => portsOf(namesOf(length)),
  run(inputs) {
    const merged = new Map<string, unknown>();
    for (const [key, value] of Object.values(inputs).flatMap(Object.entries)) {
      // Branches that kept the same value of the request do not conflict.
      if (key !== METADATA && merged.has(key) && merged.get(key) !== value)
        throw failure('step-failed', `Two of the merged steps give "${key}".`, 'Rename the output of one.');
      merged.set(key, value);
    }
    return { data: Object.fromEntries(merged) };
  },
});

export const any = defineStep({
  name: 'konduit.any',
  description: 'Passes on the first of its inputs that was not skipped.',
  options: sources,
  inputs: { '*': DATA },
  outputs: { data: 'json' },
  ports: ({ count: length }) => portsOf(namesOf(length).map((name) => `${name}?`)),
  run(inputs, { options: { count: length } }) {
    const taken = namesOf(length).find((name) => inputs[name]);
    return { data: taken ? inputs[taken] : null };
  },
});

export const choose = defineStep({
  name: 'konduit.switch',
  description: 'Gives the map as one of `branches`. The steps that read the others are skipped.',
  options: options({
    key: described('The value that decides: the number of a branch, or one of `cases`.', z.string()),
    count: described('How many branches there are.', branchCount),
    cases: optional('The branch for each text.', z.record(z.string(), z.int())),
  }),
  inputs: { data: DATA },
  outputs: { branches: 'json[]' },
  run({ data }, { options: { key, count: length, cases } }) {
    const value = convert(lookUp(data, key), cases ? 'string' : 'integer', `"${key}"`) as string | number;
    const taken = cases ? Object.entries(cases).find(([text]) => text === value)?.[1] : (value as number);
    if (taken !== undefined && taken >= 0 && taken < length)
      return { branches: Array.from({ length }, (_, branch) => (branch === taken ? data : null)) };
    const remedy = cases ? suggest('', Object.keys(cases), 'choices') : `Send a number from 0 to ${length - 1}.`;
    throw failure('invalid-input', `The switch has no branch for this "${key}".`, remedy);
  },
});
