import { invalid, unsupported, type Value } from '@inferloom/graph/build';
import type { Column } from '../column';
import * as m from '../maths';
import { predicateOf, truthIn } from '../predicates';
import type { Model, Prediction } from '../prediction';
import { all, type Element, one, optional, required } from '../xml';
import { combine, median, type Segment } from './combine';

/** A model's prediction after its <Targets>, and its <Output> fields. */
export interface Result extends Prediction {
  outputs: Map<string, { isFinal: boolean; column(): Column }>;
  /** Those of an ensemble's segments, by id. */
  segments?: Map<string, { model: Model; result(): Result }>;
}

/** How an ensemble gets at the models inside it, which may be of any kind. */
export interface Inner {
  open(segment: Element, outer: Model, sharesTarget: boolean): Model;
  run(model: Model): Result;
}

type Member = Omit<Segment, 'predict'> & { predict(): Result };

export function mining(outer: Model, inner: Inner): Prediction & Partial<Result> {
  const segmentation = one(outer.element, 'Segmentation');
  const method = required(segmentation, 'multipleModelMethod');
  const elements = all(segmentation, 'Segment');
  if (elements.length === 0) invalid('its <Segmentation> is empty');
  const isChain = method === 'modelChain';

  const members = elements.map((element, index): Member => {
    const predicate = predicateOf(element, outer.scope);
    const applies = predicate === true ? undefined : m.equal(truthIn(predicate), 1);
    const model = inner.open(element, outer, !isChain || index === elements.length - 1);
    let result: Result | undefined;
    const predict = (): Result => (result ??= inner.run(model));
    // Later segments, and the ensemble's own <Output>, read a chained segment's outputs.
    for (const [name, { column }] of isChain ? predict().outputs : [])
      outer.scope.define(name, () => masked(column(), applies));
    const isBareTree = model.element.tag === 'TreeModel' && all(model.element, 'Targets').length === 0;
    return { element, model, applies, isBareTree, predict };
  });
  const segments = new Map(
    members.map(({ element, model, predict }, index) => [
      element.attributes.id ?? `${index + 1}`,
      { model, result: predict },
    ]),
  );

  if (method === 'selectFirst') return { ...firstOf(members, outer), segments };
  if (isChain) return { ...endOf(members, segmentation, outer), segments };
  if (method !== 'median') return { ...combine(segmentation, members, outer), segments };
  return outer.classes ? unsupported('a median of classes') : { ...median(segmentation, members, outer), segments };
}

function masked(column: Column, applies: Value | undefined): Column {
  return applies ? { ...column, value: m.where(applies, column.value, m.MISSING) } : column;
}

/** The result of the first segment that applies. */
function firstOf(members: Member[], { classes }: Model): Result {
  const reached = members.slice(0, members.findIndex(({ applies }) => !applies) + 1 || undefined);
  if (reached.some(({ model }) => model.classes !== classes)) unsupported('a chain that may end on another target');
  const [only] = reached;
  if (only && !only.applies) return only.predict();
  const pick = (part: (result: Result) => Value | undefined): Value =>
    reached.reduceRight((rest, { applies, predict }) => {
      const value = part(predict()) ?? m.lift(m.MISSING);
      return applies ? m.where(applies, value, rest) : value;
    }, m.lift(m.MISSING));
  const outputs: Result['outputs'] = new Map();
  for (const [name, { isFinal, column }] of reached.flatMap(({ predict }) => [...predict().outputs]))
    outputs.set(name, {
      isFinal,
      column: () => ({ ...column(), value: pick((each) => each.outputs.get(name)?.column().value) }),
    });
  const hasProbabilities = reached.some(({ predict }) => predict().probabilities);
  return {
    value: pick(({ value }) => value),
    probabilities: hasProbabilities ? pick((each) => each.probabilities) : undefined,
    outputs,
  };
}

/** A chain gives the result of the last segment that applies. */
function endOf(members: Member[], segmentation: Element, outer: Model): Result {
  const result = firstOf(members.toReversed(), outer);
  if (optional(segmentation, 'missingPredictionTreatment') !== 'returnMissing') return result;
  const gaps = members.map(({ applies, predict }) => {
    const isAbsent = m.isMissing(predict().value);
    return applies ? m.and(applies, isAbsent) : isAbsent;
  });
  const isWhole = m.not(m.fold(gaps, m.or));
  const kept = (value: Value): Value => m.where(isWhole, value, m.MISSING);
  const outputs: Result['outputs'] = new Map();
  for (const [name, { isFinal, column }] of result.outputs)
    outputs.set(name, { isFinal, column: () => masked(column(), isWhole) });
  return {
    ...result,
    value: kept(result.value),
    probabilities: result.probabilities && kept(result.probabilities),
    outputs,
  };
}
