import * as g from '@inferloom/graph/build';
import { invalid, unsupported, type Value } from '@inferloom/graph/build';
import { entryOf } from '../tables';
import { type Column, commonType, converted, type DataType, numberIn } from './column';
import * as m from './maths';
import { atan, normalCdf } from './special-functions';

export interface BuiltIn {
  /** The fewest arguments, and the most. */
  takes: [number, number];
  apply(...operands: Column[]): Column;
}

type Arithmetic = (...values: Value[]) => Value;

const truncate = (x: Value): Value => m.where(m.less(x, 0), m.ceil(x), m.floor(x));
const remainder = (a: Value, b: Value): Value => g.emit('Mod', [a, b], { fmod: 1 });
const asin = (x: Value): Value => atan(m.divide(x, m.sqrt(m.multiply(m.subtract(1, x), m.add(1, x)))));

/** The result has the widest type among the arguments, unless `resultOf` says otherwise. */
function arithmetic(count: number, work: Arithmetic, resultOf = (type: DataType): DataType => type): BuiltIn {
  return {
    takes: [count, count],
    apply(...operands) {
      const value = work(...operands.map(numberIn));
      return converted({ type: 'double', value }, resultOf(commonType(operands)));
    },
  };
}

const real = (work: Arithmetic, count = 1): BuiltIn =>
  arithmetic(count, work, (type) => (type === 'float' ? type : 'double'));
const whole = (work: Arithmetic): BuiltIn => arithmetic(1, work, () => 'integer');

const truthOf = (test: Value, ...operands: Value[]): Value =>
  m.missingWith(m.fold(operands, m.missingWith), m.cast(test));

function comparison(test: Arithmetic, isOrder = true): BuiltIn {
  return {
    takes: [2, 2],
    apply(a: Column, b: Column) {
      if (a.isOpen && b.isOpen) unsupported('a comparison of two text fields that list no values');
      const type = commonType([a, b]);
      const [x, y] = [a, b].map((each) => (isOrder ? numberIn(each) : converted(each, type).value)) as [Value, Value];
      return { type: 'boolean', value: truthOf(test(x, y), x, y) };
    },
  };
}

const isPresent = (x: Value): Value => m.cast(m.not(m.isMissing(x)));

/** Over the arguments that are not missing. */
function aggregate(combine: (a: Value, b: Value) => Value, isMean = false): BuiltIn {
  return {
    takes: [1, Infinity],
    apply(...operands) {
      const values = operands.map(numberIn);
      const total = m.fold(values, (a, b) => m.where(m.isMissing(a), b, m.where(m.isMissing(b), a, combine(a, b))));
      const present = (): Value => m.fold(values.map(isPresent), m.add);
      const type = commonType(operands);
      const value = isMean ? m.divide(total, present()) : total;
      return converted({ type: 'double', value }, isMean && type !== 'float' ? 'double' : type);
    },
  };
}

const logical = (work: Arithmetic, takes: BuiltIn['takes']): BuiltIn => ({
  takes,
  apply: (...operands) => ({ type: 'boolean', value: work(...operands.map(({ value }) => value)) }),
});

function isIn(value: Value, ...members: Value[]): Value {
  const matches = members.map((member) => m.equal(value, member));
  return m.missingWith(value, m.cast(m.fold(matches, m.or)));
}

function choose(test: Column, ...branches: Column[]): Column {
  if (test.type !== 'boolean') invalid('the condition of an "if" is not a boolean');
  const type = commonType(branches);
  const [yes, no = m.MISSING] = branches.map((branch) => converted(branch, type).value);
  const value = m.missingWith(test.value, m.where(m.equal(test.value, 1), yes as Value, no));
  return { type, value, isOpen: branches.some(({ isOpen }) => isOpen) };
}

export const FUNCTIONS: Record<string, BuiltIn> = {
  '+': arithmetic(2, m.add),
  '-': arithmetic(2, m.subtract),
  '*': arithmetic(2, m.multiply),
  '/': {
    takes: [2, 2],
    apply(a: Column, b: Column) {
      const areWhole = commonType([a, b]) === 'integer';
      return arithmetic(2, (x, y) => (areWhole ? truncate(m.divide(x, y)) : m.divide(x, y))).apply(a, b);
    },
  },
  modulo: arithmetic(2, (a, b) => remainder(m.add(remainder(a, b), b), b)),
  pow: arithmetic(2, (a, b) => m.missingWith(a, m.missingWith(b, m.power(a, b)))),
  threshold: arithmetic(2, (a, b) => truthOf(m.less(b, a), a, b)),
  abs: arithmetic(1, m.abs),
  min: aggregate((a, b) => m.where(m.less(b, a), b, a)),
  max: aggregate((a, b) => m.where(m.less(a, b), b, a)),
  sum: aggregate(m.add),
  product: aggregate(m.multiply),
  avg: aggregate(m.add, true),
  floor: whole(m.floor),
  ceil: whole(m.ceil),
  round: whole(m.round),
  rint: real(m.operator('Round')),
  exp: real(m.exp),
  expm1: real((x) => m.subtract(m.exp(x), 1)),
  ln: real(m.log),
  ln1p: real((x) => m.log(m.add(x, 1))),
  log10: real((x) => m.divide(m.log(x), Math.LN10)),
  sqrt: real(m.sqrt),
  hypot: real((a, b) => m.sqrt(m.add(m.multiply(a, a), m.multiply(b, b))), 2),
  sin: real(m.sin),
  cos: real(m.cos),
  tan: real((x) => m.divide(m.sin(x), m.cos(x))),
  asin: real(asin),
  acos: real((x) => m.subtract(Math.PI / 2, asin(x))),
  atan: real(atan),
  sinh: real((x) => m.divide(m.subtract(m.exp(x), m.exp(m.negate(x))), 2)),
  cosh: real((x) => m.divide(m.add(m.exp(x), m.exp(m.negate(x))), 2)),
  tanh: real(m.tanh),
  stdNormalCDF: real(normalCdf),
  equal: comparison(m.equal, false),
  notEqual: comparison((a, b) => m.not(m.equal(a, b)), false),
  lessThan: comparison(m.less),
  lessOrEqual: comparison(m.atMost),
  greaterThan: comparison((a, b) => m.less(b, a)),
  greaterOrEqual: comparison((a, b) => m.atMost(b, a)),
  isMissing: logical((x) => m.cast(m.isMissing(x)), [1, 1]),
  isNotMissing: logical(isPresent, [1, 1]),
  isIn: logical(isIn, [2, Infinity]),
  isNotIn: logical((x, ...members) => m.subtract(1, isIn(x, ...members)), [2, Infinity]),
  not: logical((x) => m.subtract(1, x), [1, 1]),
  and: logical((...values) => m.fold(values, m.multiply), [2, Infinity]),
  or: logical((...values) => m.clamp(m.fold(values, m.add), 0, 1), [2, Infinity]),
  if: { takes: [2, 3], apply: choose },
};

/** JPMML wrote some with "x-" in front, before the standard took them in. */
export const builtIn = (name: string): BuiltIn | undefined => entryOf(FUNCTIONS, name.replace(/^x-/, ''));
