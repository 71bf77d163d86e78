import { invalid, type Value } from '@inferloom/graph/build';
import { type Column, numberIn } from './column';
import { fieldOf } from './expressions';
import * as m from './maths';
import type { Scope } from './scope';
import { chosen, type Element, entriesOf, one, required } from './xml';

/** A predicate in the form that a tree's branch takes: one column against a limit or a set. */
export interface Test {
  value: Value;
  /** It holds for values up to this number, or among these. */
  against: number | number[];
  isNegated: boolean;
  /** What it is for a missing value. `undefined` is unknown. */
  ifMissing?: boolean;
}

export type Predicate = Test | boolean;

const bits = new DataView(new ArrayBuffer(8));

/** The next float64 down, which turns < into ≤. The runtime is faster when all branches compare alike. */
function justBelow(number: number): number {
  if (number === 0) return -Number.MIN_VALUE;
  bits.setFloat64(0, number);
  bits.setBigInt64(0, bits.getBigInt64(0) + (number > 0 ? -1n : 1n));
  return bits.getFloat64(0);
}

export const isPresent = (value: Value): Test => ({ value, against: Infinity, isNegated: false, ifMissing: false });

type Operator = (column: Column, literal: () => number, scope: Scope) => Test;

function ordered(isStrict: boolean, isNegated: boolean): Operator {
  return (column, literal, scope) => {
    if (column.type !== 'string' || !column.order)
      return { value: numberIn(column), against: isStrict ? justBelow(literal()) : literal(), isNegated };
    const codes = column.order.map((text) => scope.literal(text, column));
    const place = codes.indexOf(literal());
    if (place < 0) invalid('an ordinal field is compared with a value that it does not list');
    return { value: column.value, against: codes.slice(0, isStrict ? place : place + 1), isNegated };
  };
}

const OPERATORS: Record<string, Operator> = {
  lessOrEqual: ordered(false, false),
  lessThan: ordered(true, false),
  greaterThan: ordered(false, true),
  greaterOrEqual: ordered(true, true),
  equal: ({ value }, literal) => ({ value, against: [literal()], isNegated: false }),
  notEqual: ({ value }, literal) => ({ value, against: [literal()], isNegated: true }),
  isNotMissing: ({ value }) => isPresent(value),
  isMissing: ({ value }) => ({ ...isPresent(value), isNegated: true, ifMissing: true }),
};

/** In logic of three values: 1, 0, and NaN for unknown. */
const CONNECTIVES: Record<string, (a: Value, b: Value) => Value> = {
  and: (a, b) => m.where(m.or(m.equal(a, 0), m.equal(b, 0)), 0, m.multiply(a, b)),
  or: (a, b) => m.where(m.or(m.equal(a, 1), m.equal(b, 1)), 1, m.add(a, b)),
  xor: (a, b) => m.abs(m.subtract(a, b)),
  surrogate: m.orElse,
};

export const PREDICATES: Record<string, (element: Element, scope: Scope) => Predicate> = {
  True: () => true,
  False: () => false,
  SimplePredicate(element, scope) {
    const column = fieldOf(element, scope);
    const operator = chosen(OPERATORS, element, 'operator');
    return operator(column, () => scope.literal(required(element, 'value'), column), scope);
  },
  SimpleSetPredicate(element, scope) {
    const column = fieldOf(element, scope);
    const against = entriesOf(one(element, 'Array')).map((text) => scope.literal(text, column));
    const isNegated = chosen({ isIn: false, isNotIn: true }, element, 'booleanOperator');
    return { value: column.value, against, isNegated };
  },
  CompoundPredicate(element, scope) {
    scope.shared.spend(element.children.length);
    const parts = element.children.filter(isPredicate).map((part) => truthIn(read(part, scope)));
    if (parts.length === 0) invalid('a <CompoundPredicate> is empty');
    return { value: m.fold(parts, chosen(CONNECTIVES, element, 'booleanOperator')), against: 0, isNegated: true };
  },
};

const isPredicate = ({ tag }: Element): boolean => Object.hasOwn(PREDICATES, tag);
const read = (element: Element, scope: Scope): Predicate => PREDICATES[element.tag]?.(element, scope) as Predicate;

/** That of a <Node> or a <Segment>. */
export function predicateOf(holder: Element, scope: Scope): Predicate {
  return read(holder.children.find(isPredicate) ?? invalid(`a <${holder.tag}> has no predicate`), scope);
}

/** 1 where it holds, 0 where it does not, and NaN where that is unknown. */
export function truthIn(predicate: Predicate): Value {
  if (typeof predicate === 'boolean') return m.lift(Number(predicate));
  const { value, against, isNegated, ifMissing } = predicate;
  const holds = Array.isArray(against) ? m.isAmong(value, against) : m.atMost(value, against);
  return m.where(m.isMissing(value), Number(ifMissing), m.cast(isNegated ? m.not(holds) : holds));
}
