import { invalid, type Value } from '@inferloom/graph/build';
import { type Column, converted } from './column';
import * as m from './maths';
import type { Scope } from './scope';
import { all, chosen, type Element, numeric, optional, required, toNumber } from './xml';

const CLOSURES = {
  openOpen: [m.less, m.less],
  openClosed: [m.less, m.atMost],
  closedOpen: [m.atMost, m.less],
  closedClosed: [m.atMost, m.atMost],
} as const;

export function isWithin({ value, type }: Column, interval: Element): Value {
  const [fromLeft, toRight] = chosen(CLOSURES, interval, 'closure');
  const margin = (name: string, fallback: number): number =>
    (type === 'float' ? Math.fround : Number)(numeric(interval, name, fallback));
  return m.and(fromLeft(margin('leftMargin', -Infinity), value), toRight(value, margin('rightMargin', Infinity)));
}

export function valuesOf(field: Element | undefined, property = 'valid'): string[] {
  const values = field ? all(field, 'Value') : [];
  return values
    .filter((each) => (each.attributes.property ?? 'valid') === property)
    .map((each) => required(each, 'value'));
}

/** Whether a <MiningField> of an inner model leaves a value as the outer one prepared it. */
export function changesNothing(mining: Element): boolean {
  return (
    optional(mining, 'missingValueReplacement') === undefined &&
    optional(mining, 'invalidValueReplacement') === undefined &&
    optional(mining, 'invalidValueTreatment') !== 'asMissing' &&
    (optional(mining, 'outliers') ?? 'asIs') === 'asIs'
  );
}

/** Applies what a <DataField> says is missing or invalid, and what a <MiningField> says to do about it. */
export function applyTreatments(given: Column, mining: Element, scope: Scope): Column {
  const name = required(mining, 'name');
  const field = scope.shared.dataFields.get(name);
  // A numeric field may list marks such as "NA", which no number is.
  const listed = (property: string): number[] =>
    valuesOf(field, property)
      .filter((text) => ['string', 'boolean'].includes(given.type) || toNumber(text) !== undefined)
      .map((text) => scope.literal(text, given));
  const replacement = (key: string): number => scope.literalAt(mining, key, given.type);
  const reject = (when: Value, fault: string): unknown =>
    scope.shared.rejections.push({ when, message: `The value of "${name}" is ${fault}.` });

  const [missing, invalidValues, valid] = [listed('missing'), listed('invalid'), listed('valid')];
  const raw = missing.length > 0 ? m.where(m.isAmong(given.value, missing), m.MISSING, given.value) : given.value;
  const intervals = field ? all(field, 'Interval') : [];
  const allowed = intervals.map((interval) => isWithin({ ...given, value: raw }, interval));
  if (valid.length > 0) allowed.push(m.isAmong(raw, valid));
  const invalidTests = allowed.length > 0 ? [m.not(m.fold([...allowed, m.isMissing(raw)], m.or))] : [];
  if (invalidValues.length > 0) invalidTests.push(m.isAmong(raw, invalidValues));
  if (given.type === 'integer') invalidTests.push(m.less(m.floor(raw), raw));
  // A boolean input is -1 where its text is neither true nor false.
  if (given.type === 'boolean') invalidTests.push(m.less(raw, 0));

  let value = withoutOutliers(raw, mining);
  let { isOpen } = given;
  const treatment = optional(mining, 'invalidValueTreatment') ?? 'returnInvalid';
  const substitute = replacement('invalidValueReplacement');
  if (treatment === 'asValue' && Number.isNaN(substitute))
    invalid(`the field "${name}" has no "invalidValueReplacement"`);
  if (invalidTests.length > 0) {
    const isInvalid = m.fold(invalidTests, m.or);
    if (treatment === 'returnInvalid') reject(isInvalid, 'not valid');
    else if (treatment !== 'asIs' || !Number.isNaN(substitute)) value = m.where(isInvalid, substitute, value);
    else if (value !== raw) value = m.where(isInvalid, raw, value);
    if (valid.length > 0 && treatment !== 'asIs') isOpen = false;
  }
  if (optional(mining, 'missingValueTreatment') === 'returnInvalid') reject(m.isMissing(value), 'missing');
  value = m.orElse(value, replacement('missingValueReplacement'));
  const isOrdinal = (optional(mining, 'optype') ?? field?.attributes.optype) === 'ordinal';
  const column = { type: given.type, value, isOpen, order: isOrdinal ? valuesOf(field) : undefined };
  // The limits of outliers are doubles.
  return given.type === 'float' && optional(mining, 'outliers')
    ? converted({ value, type: 'double' }, 'float')
    : column;
}

function withoutOutliers(value: Value, mining: Element): Value {
  const method = optional(mining, 'outliers') ?? 'asIs';
  if (method === 'asIs') return value;
  return bounded(value, method, numeric(mining, 'lowValue', -Infinity), numeric(mining, 'highValue', Infinity));
}

export function bounded(value: Value, method: string, least: number, most: number): Value {
  if (method === 'asExtremeValues') return m.clamp(value, least, most);
  return method === 'asIs' ? value : m.where(m.or(m.less(value, least), m.less(most, value)), m.MISSING, value);
}
