import { invalid, unsupported, type Value, within } from '@inferloom/graph/build';
import { type Column, converted, typeOf } from './column';
import { derive } from './expressions';
import * as m from './maths';
import type { Result } from './models/mining';
import type { Model, Prediction } from './prediction';
import { all, chosen, type Element, numeric, optional, required } from './xml';

const ROUNDINGS: Record<string, (x: Value) => Value> = {
  none: (x) => x,
  round: m.round,
  ceiling: m.ceil,
  floor: m.floor,
};

/** Applies <Targets>: limits, rescaling and rounding, and what to give where the model predicts nothing. */
export function withTargets<P extends Prediction>(prediction: P, { element, classes }: Model): P {
  const [target] = all(element, 'Targets', 'Target');
  if (!target) return prediction;
  const { value, probabilities } = prediction;
  const values = all(target, 'TargetValue');
  if (!classes) {
    const filled = m.orElse(value, values[0] ? numeric(values[0], 'defaultValue', m.MISSING) : m.MISSING);
    const limited = m.clamp(filled, numeric(target, 'min', -Infinity), numeric(target, 'max', Infinity));
    const [factor, shift] = [numeric(target, 'rescaleFactor', 1), numeric(target, 'rescaleConstant', 0)];
    const scaled = m.add(m.multiply(limited, factor), shift);
    return { ...prediction, value: chosen(ROUNDINGS, target, 'castInteger', 'none')(scaled) };
  }
  if (!values.some((each) => optional(each, 'priorProbability'))) return prediction;
  const priors = new Float64Array(classes.count);
  for (const each of values) priors[classes.placeOf(required(each, 'value'))] = numeric(each, 'priorProbability', 0);
  return {
    ...prediction,
    value: m.orElse(value, m.largest(m.row(priors))),
    probabilities: probabilities && m.where(m.isMissing(value), m.row(priors), probabilities),
  };
}

/** The predicted number, or the class as a column of `type`. */
export function predicted(
  { value }: Prediction,
  { classes, scope }: Model,
  type = classes?.type ?? 'double',
  labels = classes?.labels,
): Column {
  if (!labels) return converted({ type: 'double', value }, type);
  return { type, value: m.lookUp(value, labels.map((label) => scope.literal(label, { type })).entries(), m.MISSING) };
}

function ofClass(perClass: Value | undefined, field: Element, { value }: Prediction, { classes }: Model): Column {
  if (!perClass || !classes) return invalid(`the model gives no ${field.attributes.feature}`);
  const label = optional(field, 'value');
  if (label === undefined)
    return { type: 'double', value: m.rowSum(m.multiply(perClass, m.oneHot(value, classes.count))) };
  const place = classes.find(label);
  return { type: 'double', value: place === undefined ? m.missingWith(value, 0) : m.columnAt(perClass, place) };
}

export const FEATURES: Record<string, (field: Element, result: Result, model: Model) => Column> = {
  predictedValue: (field, result, model) => predicted(result, model, typeOf(field, model.classes?.type ?? 'double')),
  predictedDisplayValue(_, result, model) {
    const { classes, element } = model;
    if (!classes) return predicted(result, model);
    const labels = [...classes.labels];
    for (const each of all(element, 'Targets', 'Target', 'TargetValue'))
      labels[classes.placeOf(required(each, 'value'))] = optional(each, 'displayValue') ?? required(each, 'value');
    return predicted(result, model, 'string', labels);
  },
  probability: (field, result, model) => ofClass(result.probabilities, field, result, model),
  confidence: (field, result, model) => ofClass(result.confidences?.(), field, result, model),
  entityId: (_, { entity }) => ({
    type: 'string',
    value: entity?.() ?? unsupported('"entityId" of anything but a tree'),
  }),
  transformedValue: (field, _, { scope }) => derive(field, scope),
  decision: (field, _, { scope }) => derive(field, scope),
};

/** Adds the <Output> fields to the result, and to the model's scope, where each can read the others. */
export function withOutputs(prediction: Prediction & Partial<Result>, model: Model): Result {
  const result = { ...prediction, outputs: new Map(prediction.outputs) };
  for (const field of all(model.element, 'Output', 'OutputField')) {
    const name = required(field, 'name');
    model.scope.define(name, () => within(`the output "${name}"`, () => outputOf(field, result, model)));
    const isFinal = !/^(false|0)$/.test(optional(field, 'isFinalResult') ?? '');
    result.outputs.set(name, { isFinal, column: () => model.scope.field(name) });
  }
  return result;
}

function outputOf(field: Element, result: Result, model: Model): Column {
  if (numeric(field, 'rank', 1) !== 1) unsupported('a "rank" other than 1');
  const id = optional(field, 'segmentId');
  const segment = id === undefined ? undefined : (result.segments?.get(id) ?? invalid(`there is no segment "${id}"`));
  const feature = chosen(FEATURES, field, 'feature', 'predictedValue');
  const column = feature(field, segment?.result() ?? result, segment?.model ?? model);
  return column.type === 'string' ? column : converted(column, typeOf(field, column.type));
}
