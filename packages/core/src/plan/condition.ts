import type { Condition, KeyPath } from '../config/types';
import { describeKind, isAssignable } from '../values/kinds';
import type { Names } from './names';
import type { Reference, Test } from './plan';
import type { Report } from './report';

const BOUNDS = ['above', 'atLeast', 'below', 'atMost'] as const;

export function planCondition(condition: Condition, at: KeyPath, names: Names, report: Report): Test {
  if (typeof condition === 'string') return { value: names.resolve(condition, at).reference };
  const { value, not, all, any, ...comparisons } = condition;
  const plan = (inner: Condition, ...path: KeyPath): Test => planCondition(inner, [...at, ...path], names, report);
  const compares = Object.values(comparisons).some((operand) => operand !== undefined);
  const subject = value === undefined ? undefined : names.resolve(value, [...at, 'value']);

  if (!subject && (compares || !(not || all || any))) {
    report.add(at, 'This condition tests nothing.', 'Add "value", with the reference to test.');
  } else if (subject && compares) {
    const isBounded = BOUNDS.some((bound) => comparisons[bound] !== undefined);
    const wanted = isBounded ? 'number' : (typeof comparisons.equals as 'string' | 'number' | 'boolean');
    if (!isAssignable(subject.kind, wanted)) {
      const reason = `"${value}" is ${describeKind(subject.kind)}, but is compared with a ${wanted}.`;
      report.add([...at, 'value'], reason, `Test a ${wanted}; the size of a list is its ".length".`);
    }
  }
  return {
    ...comparisons,
    value: subject?.reference,
    not: not === undefined ? undefined : plan(not, 'not'),
    all: all?.map((inner, index) => plan(inner, 'all', index)),
    any: any?.map((inner, index) => plan(inner, 'any', index)),
  };
}

export function holds(test: Test, read: (reference: Reference) => unknown): boolean {
  const passes = (inner: Test): boolean => holds(inner, read);
  return (
    (!test.value || compares(read(test.value), test)) &&
    (!test.not || !passes(test.not)) &&
    (test.all?.every(passes) ?? true) &&
    (test.any?.some(passes) ?? true)
  );
}

/** An accented letter has two spellings that look alike, and file systems differ in which they give. */
const composed = (value: unknown): unknown => (typeof value === 'string' ? value.normalize() : value);

function compares(value: unknown, test: Test): boolean {
  const { equals, above, atLeast, below, atMost } = test;
  if (equals !== undefined && composed(value) !== composed(equals)) return false;
  if (BOUNDS.every((bound) => test[bound] === undefined)) {
    return equals !== undefined || (Array.isArray(value) ? value.length > 0 : Boolean(value));
  }
  return (
    typeof value === 'number' &&
    (above === undefined || value > above) &&
    (atLeast === undefined || value >= atLeast) &&
    (below === undefined || value < below) &&
    (atMost === undefined || value <= atMost)
  );
}
