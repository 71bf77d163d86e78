import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { core } from 'zod/mini';
import { suggest } from '../suggest';
import { describeValue } from '../values/kinds';
import type { KeyPath } from './types';

export interface Fault {
  path: KeyPath;
  reason: string;
  remedy: string;
  /** The rest of the value is sound, so checking can go on. */
  isUnknownKey?: boolean;
}

type Issue = core.$ZodIssue;

const TYPE_NAMES: Record<string, string> = {
  object: 'a map of keys',
  record: 'a map of keys',
  array: 'a list',
  tuple: 'a list',
  int: 'a whole number',
  string: 'text',
  boolean: 'true or false',
};

/** Checks a value against any Standard Schema, and words the faults for the person who wrote it. */
export function validate<T>(schema: StandardSchemaV1<unknown, T>, input: unknown): { value?: T; faults: Fault[] } {
  const result = schema['~standard'].validate(input);
  if (result instanceof Promise) {
    return { faults: [{ path: [], reason: 'Its schema is asynchronous.', remedy: 'Move such checks to `load`.' }] };
  }
  if (!result.issues) return { value: result.value, faults: [] };
  return { faults: result.issues.flatMap((issue) => explain(issue as Issue, [], input)) };
}

function explain(issue: Issue, parent: KeyPath, root: unknown): Fault[] {
  const segments = (issue.path ?? []) as (PropertyKey | { key: PropertyKey })[];
  const path = [...parent, ...segments.map((part) => String(typeof part === 'object' ? part.key : part))];
  const given = path.reduce<unknown>((value, key) => (value as Record<string, unknown> | undefined)?.[key], root);
  const fault = (reason: string, remedy: string): Fault[] => [{ path, reason, remedy }];
  const wrongType = (expected: string[]): Fault[] => {
    const wanted = [...new Set(expected.map((type) => TYPE_NAMES[type] ?? `a ${type}`))].join(' or ');
    return given == null
      ? fault('This is missing.', `Add it, as ${wanted}.`)
      : fault(`This is ${describeValue(given)}.`, `Write ${wanted}.`);
  };
  const [reason = '', remedy = 'Correct this value.'] = issue.message.split('\n');

  switch (issue.code) {
    case 'invalid_union': {
      // The branch of the right type has the useful complaint.
      const rejectsType = ({ path: at, code }: Issue): boolean =>
        at.length === 0 &&
        (code === 'invalid_type' ||
          code === 'custom' ||
          code === 'invalid_union' ||
          (code === 'invalid_value' && typeof given !== 'string'));
      const branch = issue.errors.find((issues) => !issues.some(rejectsType));
      if (branch) return branch.flatMap((inner) => explain(inner, path, root));
      return wrongType(expectedTypes(issue));
    }
    case 'invalid_key':
      return issue.issues.flatMap((inner) => explain(inner, path, root));
    case 'invalid_type':
      return wrongType([issue.expected]);
    case 'invalid_value':
      return fault(`This is ${describeValue(given)}.`, suggest(String(given), issue.values.map(String), 'choices'));
    case 'too_small':
    case 'too_big': {
      const [limit, word] = issue.code === 'too_small' ? [issue.minimum, 'more'] : [issue.maximum, 'less'];
      const bound = issue.inclusive === false ? `${word} than ${limit}` : `${limit} or ${word}`;
      const isNumber = typeof given === 'number';
      const found = isNumber ? `This is ${given}.` : `Its length is ${(given as string | undefined)?.length}.`;
      return fault(found, `Make it ${bound}.`);
    }
    case 'unrecognized_keys':
      return [{ path: [...path, issue.keys[0] as string], reason, remedy, isUnknownKey: true }];
    default:
      return fault(reason, remedy);
  }
}

function expectedTypes(issue: Issue): string[] {
  if (issue.code === 'invalid_union') return issue.errors.flat().flatMap(expectedTypes);
  if (issue.code === 'invalid_value') return ['string'];
  return issue.code === 'invalid_type' ? [issue.expected] : [];
}
