import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { core } from 'zod/mini';
import { InferloomError } from '../errors';
import { nearest, suggest } from '../suggest';
import { describeValue } from '../values/kinds';
import { startsWith, valueAt, withValueAt } from './edit';
import { KNOWN_KEYS } from './options';
import type { KeyPath } from './types';

export interface Fault {
  path: KeyPath;
  reason: string;
  remedy: string;
  isUnknownKey?: boolean;
  /** Of an unknown key: the path of the one that was likely meant. */
  meant?: KeyPath;
}

export interface Validated<T> {
  /** Only when there is no fault. */
  value?: T;
  /** The input with misspelt keys corrected, and other unknown ones left out. */
  corrected: unknown;
  faults: Fault[];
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

/** Checks a value against any Standard Schema, and explains each fault to the config's author. */
export function validate<T>(schema: StandardSchemaV1<unknown, T>, input: unknown): Validated<T> {
  const first = check(schema, input);
  const unknown = first.faults.filter(({ isUnknownKey }) => isUnknownKey);
  if (unknown.length === 0) return { ...first, corrected: input };

  // A misspelt key is one fault, and not a missing key as well.
  let corrected = input;
  for (const { path, meant } of unknown) {
    corrected = withValueAt(corrected, path, undefined);
    if (meant) corrected = withValueAt(corrected, meant, valueAt(input, path));
  }
  const isGuess = ({ path }: Fault): boolean => unknown.some(({ meant }) => meant && startsWith(path, meant));
  return { corrected, faults: [...unknown, ...check(schema, corrected).faults.filter((fault) => !isGuess(fault))] };
}

/** Checks the options of a call, and throws the first fault. */
export function validOptions<T>(schema: StandardSchemaV1<unknown, T>, given: unknown): T {
  const { value, faults } = validate(schema, given);
  if (!faults[0]) return value as T;
  const { path, reason, remedy } = faults[0];
  const key = path.length > 0 ? `option "${path.join('.')}"` : 'options';
  throw new InferloomError('invalid-options', { reason, remedy, where: { key } });
}

function check<T>(schema: StandardSchemaV1<unknown, T>, input: unknown): { value?: T; faults: Fault[] } {
  const result = schema['~standard'].validate(input);
  if (result instanceof Promise) {
    result.catch(() => {});
    const reason = 'Its schema is asynchronous, or has thrown.';
    return { faults: [{ path: [], reason, remedy: 'Move such checks to `load`.' }] };
  }
  if (!result.issues) return { value: result.value, faults: [] };
  return { faults: result.issues.flatMap((issue) => explain(issue as Issue, [], input)) };
}

function explain(issue: Issue, parent: KeyPath, root: unknown): Fault[] {
  const segments = (issue.path ?? []) as (PropertyKey | { key: PropertyKey })[];
  const path = [...parent, ...segments.map((part) => String(typeof part === 'object' ? part.key : part))];
  const given = valueAt(root, path);
  const fault = (reason: string, remedy: string): Fault[] => [{ path, reason, remedy }];
  const wrongType = (expected: string[]): Fault[] => {
    const wanted = [...new Set(expected.map((type) => TYPE_NAMES[type] ?? `a ${type}`))].join(' or ');
    if (given === undefined) return fault('This is missing.', `Add it, as ${wanted}.`);
    if (given === null) return fault('This is empty.', `Write ${wanted}.`);
    if (typeof given === 'string') {
      const isQuoted = /^(true|false|-?[\d.]+)$/.test(given);
      return fault(
        `This is the text ${describeValue(given)}.`,
        `Write ${wanted}${isQuoted ? ', without quotes' : ''}.`,
      );
    }
    const needsQuotes = wanted === 'text' && typeof given !== 'object';
    return fault(`This is ${describeValue(given)}.`, `Write ${wanted}${needsQuotes ? ', in quotes' : ''}.`);
  };
  const [reason = '', remedy = 'Correct this value.'] = issue.message.split('\n');

  switch (issue.code) {
    case 'invalid_union': {
      // The branch of the right type has the useful message.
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
      return fault(
        `This is ${describeValue(given)}.`,
        suggest(typeof given === 'string' ? given : '', issue.values.map(String), 'choices'),
      );
    case 'too_small':
    case 'too_big': {
      const [limit, word] = issue.code === 'too_small' ? [issue.minimum, 'more'] : [issue.maximum, 'less'];
      const bound = issue.inclusive === false ? `${word} than ${limit}` : `${limit} or ${word}`;
      const isNumber = typeof given === 'number';
      const found = isNumber ? `This is ${given}.` : `Its length is ${(given as string | undefined)?.length}.`;
      return given === '' ? fault('This is empty.', 'Fill it in.') : fault(found, `Make it ${bound}.`);
    }
    case 'unrecognized_keys':
      return issue.keys.map((key) => unknownKey(key, path, given as object, issue.message));
    default:
      return fault(reason, remedy);
  }
}

function unknownKey(key: string, at: KeyPath, holder: object, message: string): Fault {
  const fault = { path: [...at, key], reason: `Unknown key "${key}".`, isUnknownKey: true };
  if (!message.startsWith(KNOWN_KEYS)) return { ...fault, remedy: 'Remove it, or correct its spelling.' };
  const known: string[] = JSON.parse(message.slice(KNOWN_KEYS.length));
  const meant = nearest(
    key,
    known.filter((name) => !Object.hasOwn(holder, name)),
  );
  if (meant === undefined) return { ...fault, remedy: suggest('', known, 'keys') };
  return { ...fault, remedy: `Did you mean "${meant}"?`, meant: [...at, meant] };
}

function expectedTypes(issue: Issue): string[] {
  if (issue.code === 'invalid_union') return issue.errors.flat().flatMap(expectedTypes);
  if (issue.code === 'invalid_value') return ['string'];
  return issue.code === 'invalid_type' ? [issue.expected] : [];
}
