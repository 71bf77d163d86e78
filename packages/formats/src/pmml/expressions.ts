import { invalid, unsupported, type Value, within } from '@inferloom/graph/build';
import { entryOf } from '../tables';
import { type Column, converted, type DataType, numberIn, typeOf } from './column';
import { builtIn } from './functions';
import * as m from './maths';
import { Scope } from './scope';
import { piecewise } from './special-functions';
import { bounded, isWithin, valuesOf } from './treatment';
import { all, type Element, isSet, localName, numeric, one, optional, required, toNumber } from './xml';

/** `wanted` is the type for an expression that states none. */
type Expression = (element: Element, scope: Scope, wanted?: DataType) => Column;

export const EXPRESSIONS: Record<string, Expression> = {
  Constant: constant,
  FieldRef: (element, scope) => mapMissing(fieldOf(element, scope), element, scope),
  NormContinuous(element, scope) {
    const points = pointsOf(element);
    const [least, most] = [points[0]?.[0], points.at(-1)?.[0]] as [number, number];
    const field = numberIn(fieldOf(element, scope));
    return normalised(
      element,
      field,
      piecewise(bounded(field, optional(element, 'outliers') ?? 'asIs', least, most), points),
    );
  },
  NormDiscrete(element, scope) {
    const field = fieldOf(element, scope);
    return normalised(element, field.value, m.cast(isValueOf(element, field, scope)));
  },
  Discretize(element, scope, wanted = 'string') {
    const [field, type] = [fieldOf(element, scope), typeOf(element, wanted)];
    const result = (from: Element, name: string): number => scope.literalAt(from, name, type);
    const binned = all(element, 'DiscretizeBin').reduceRight(
      (rest, bin) => m.where(isWithin(field, one(bin, 'Interval')), result(bin, 'binValue'), rest),
      m.lift(result(element, 'defaultValue')),
    );
    return { type, value: m.where(m.isMissing(numberIn(field)), result(element, 'mapMissingTo'), binned) };
  },
  MapValues: mapValues,
  Apply: apply,
};

export const isExpression = ({ tag }: Element): boolean => Object.hasOwn(EXPRESSIONS, tag);

export function evaluate(element: Element, scope: Scope, wanted?: DataType): Column {
  scope.shared.spend(1 + element.children.length);
  const expression = entryOf(EXPRESSIONS, element.tag);
  return expression?.(element, scope, wanted) ?? invalid(`a <${element.tag}> stands where an expression should`);
}

/** The value of an element that holds an expression, in the type that it states. */
export function derive(holder: Element, scope: Scope): Column {
  const expression = holder.children.find(isExpression) ?? invalid(`a <${holder.tag}> holds no expression`);
  const type = holder.attributes.dataType === undefined ? undefined : typeOf(holder);
  const column = evaluate(expression, scope, type);
  const typed = converted(column, type ?? column.type);
  const order = holder.attributes.optype === 'ordinal' ? valuesOf(holder) : [];
  return order.length > 0 ? { ...typed, order } : typed;
}

export function defineDerived(fields: Element[], scope: Scope): void {
  for (const field of fields) {
    const name = required(field, 'name');
    scope.define(name, () => within(`the field "${name}"`, () => derive(field, scope)));
  }
}

export const fieldOf = (element: Element, scope: Scope): Column => scope.field(required(element, 'field'));

/** Whether the field has the element's `value`. */
export const isValueOf = (element: Element, field: Column, scope: Scope): Value =>
  m.equal(field.value, scope.literal(required(element, 'value'), field));

function normalised(element: Element, field: Value, result: Value): Column {
  return { type: 'double', value: m.where(m.isMissing(field), numeric(element, 'mapMissingTo', m.MISSING), result) };
}

export function pointsOf(norm: Element): [number, number][] {
  const points = all(norm, 'LinearNorm');
  if (points.length < 2) invalid('a <NormContinuous> has fewer than two points');
  return points.map((each) => [numeric(each, 'orig'), numeric(each, 'norm')]);
}

function mapMissing(column: Column, element: Element, scope: Scope, name = 'mapMissingTo'): Column {
  return { ...column, value: m.orElse(column.value, scope.literalAt(element, name, column.type)) };
}

function constant(element: Element, scope: Scope, wanted?: DataType): Column {
  const { text } = element;
  const isMissing = isSet(element, 'missing') || text === '';
  const looksLike = toNumber(text) === undefined ? 'string' : /^[\s\d+-]+$/.test(text) ? 'integer' : 'double';
  // What is missing, or is compared with text, takes on the type beside it.
  const isAdaptable = isMissing || wanted === 'string' || wanted === 'boolean';
  const type = typeOf(element, isAdaptable ? (wanted ?? 'integer') : looksLike);
  return { type, value: m.lift(isMissing ? m.MISSING : scope.literal(text, { type })) };
}

/** The key columns are numbered one after another, so that each takes a lookup or two. */
function mapValues(element: Element, scope: Scope, wanted: DataType = 'string'): Column {
  const type = typeOf(element, wanted);
  const rows = all(one(element, 'InlineTable'), 'row');
  const cellsIn = (name: string): string[] => rows.map((row) => one(row, localName(name)).text);
  const pairs = all(element, 'FieldColumnPair');
  if (pairs.length === 0) invalid('a <MapValues> has no <FieldColumnPair>');
  const numbered = (value: Value, keys: number[]) => {
    const places = new Map(keys.map((key, index) => [key, index]));
    return { value: m.lookUp(value, places, m.MISSING), keys: keys.map((key) => places.get(key) as number) };
  };
  const fields = pairs.map((pair) => fieldOf(pair, scope));
  const { value, keys } = fields
    .map((field, index) => {
      const texts = cellsIn(required(pairs[index] as Element, 'column'));
      return { value: field.value, keys: texts.map((text) => scope.literal(text, field)) };
    })
    .reduce((left, right) => {
      const [a, b] = [numbered(left.value, left.keys), numbered(right.value, right.keys)];
      const keys = a.keys.map((key, index) => key * rows.length + (b.keys[index] as number));
      return { value: m.add(m.multiply(a.value, rows.length), b.value), keys };
    });
  const results = cellsIn(required(element, 'outputColumn')).map((text) => scope.literal(text, { type }));
  const entries = keys.map((key, index) => [key, results[index] as number] as const);
  const found = m.lookUp(value, entries, scope.literalAt(element, 'defaultValue', type));
  return { type, value: m.where(anyMissing(fields), scope.literalAt(element, 'mapMissingTo', type), found) };
}

function anyMissing(operands: Column[]): Value {
  const gaps = operands.map(({ value }) => m.isMissing(value));
  return m.fold(gaps, m.or);
}

function apply(element: Element, scope: Scope, wanted?: DataType): Column {
  const name = required(element, 'function');
  const [own, known] = [scope.shared.functions.get(name), builtIn(name)];
  const operands: Column[] = [];
  for (const child of element.children) {
    const neighbour = name === 'if' ? (operands[1]?.type ?? (operands[0] && wanted)) : operands[0]?.type;
    const operand = evaluate(child, scope, own ? undefined : neighbour);
    // Members of a list are compared in the type of what is looked for.
    operands.push(/^is(Not)?In$/.test(name) && neighbour ? converted(operand, neighbour) : operand);
  }
  const parameters = own ? all(own, 'ParameterField') : [];
  const [fewest, most] = own
    ? [parameters.length, parameters.length]
    : (known ?? unsupported(`the function "${name}"`)).takes;
  if (operands.length < fewest || operands.length > most) invalid(`"${name}" is given ${operands.length} arguments`);
  const result = own ? call(own, parameters, operands, scope) : (known?.apply(...operands) as Column);
  const defaulted = mapMissing(result, element, scope, 'defaultValue');
  const mapped = scope.literalAt(element, 'mapMissingTo', result.type);
  if (Number.isNaN(mapped) || operands.length === 0) return defaulted;
  if (name === 'if')
    return { ...result, value: m.where(anyMissing(operands.slice(0, 1)), mapped, m.orElse(result.value, mapped)) };
  return { ...result, value: m.where(anyMissing(operands), mapped, defaulted.value) };
}

function call(definition: Element, parameters: Element[], operands: Column[], { shared }: Scope): Column {
  if (shared.calls.has(definition)) invalid(`the function "${definition.attributes.name}" calls itself`);
  const body = new Scope(shared);
  for (const [index, parameter] of parameters.entries()) {
    const operand = operands[index] as Column;
    body.define(required(parameter, 'name'), () => converted(operand, typeOf(parameter, operand.type)));
  }
  shared.calls.add(definition);
  const result = derive(definition, body);
  shared.calls.delete(definition);
  return result;
}
