import { count, invalid, unsupported, type Value } from '@inferloom/graph/build';
import { numberIn } from '../column';
import { isValueOf } from '../expressions';
import * as m from '../maths';
import { classify, type Model, type Prediction } from '../prediction';
import { INVERSE_LINKS } from '../special-functions';
import { all, chosen, type Element, numeric, optional, required } from '../xml';
import { LinearSums } from './linear';
import { fromCumulative, withRest } from './regression';

const LINKS: Record<string, (x: Value, element: Element) => Value> = {
  ...INVERSE_LINKS,
  identity: (x) => x,
  log: (x) => m.exp(x),
  logc: (x) => m.subtract(1, m.exp(x)),
  negbin: (x, element) => m.divide(1, m.multiply(numeric(element, 'distParameter'), m.subtract(m.exp(m.negate(x)), 1))),
  power(x, element) {
    const d = numeric(element, 'linkParameter');
    return d === 0 ? m.exp(x) : m.power(x, 1 / d);
  },
  oddspower(x, element) {
    const d = numeric(element, 'linkParameter');
    return d === 0 ? INVERSE_LINKS.logit(x) : m.divide(1, m.add(1, m.power(m.add(1, m.multiply(d, x)), -1 / d)));
  },
};

export function generalRegression(model: Model): Prediction {
  const { element, scope, classes } = model;
  const { zeros } = scope.shared;
  const type = required(element, 'modelType');
  const setting = (name: string, fallback: number): m.Operand => {
    const variable = optional(element, `${name}Variable`);
    return variable === undefined ? numeric(element, `${name}Value`, fallback) : numberIn(scope.field(variable));
  };
  const linked = (x: Value): Value =>
    m.multiply(chosen(LINKS, element, 'linkFunction')(m.add(x, setting('offset', 0)), element), setting('trials', 1));

  if (!classes) {
    const score = scoresOf(model, [undefined]);
    return { value: type === 'generalizedLinear' ? linked(score) : score };
  }
  const labels = referenceLast(model, classes.labels);
  const scores = scoresOf(model, labels.slice(0, -1));
  if (type === 'multinomialLogistic')
    return classify(m.softmax(m.concatColumns([scores, zeros], zeros)), labels, model);
  if (type === 'ordinalMultinomial') {
    const link = chosen(INVERSE_LINKS, element, 'cumulativeLink');
    const leading = count(labels.length - 1).map((index) =>
      link(m.add(m.columnAt(scores, index), setting('offset', 0))),
    );
    return classify(fromCumulative(leading, zeros), labels, model);
  }
  if (type !== 'generalizedLinear' || labels.length !== 2) unsupported(`a ${type} model of ${labels.length} classes`);
  return classify(withRest(linked(scores), zeros), labels, model);
}

/** The reference class is the one that is named so, or else the one that has no coefficients. */
function referenceLast({ element, classes }: Model, labels: string[]): string[] {
  if (labels.length < 2) invalid('it has fewer than two classes');
  const placeAt = (from: Element, name: string): number | undefined => {
    const label = optional(from, name);
    return label === undefined ? undefined : classes?.placeOf(label);
  };
  const weighted = new Set(all(element, 'ParamMatrix', 'PCell').map((cell) => placeAt(cell, 'targetCategory')));
  const reference =
    placeAt(element, 'targetReferenceCategory') ?? labels.findLastIndex((_, place) => !weighted.has(place));
  if (reference < 0) invalid('it has no reference class');
  return [...labels.toSpliced(reference, 1), labels[reference] as string];
}

/** A column for each label. A coefficient that names no class counts for all. */
function scoresOf(model: Model, labels: (string | undefined)[]): Value {
  const { element, scope, classes } = model;
  const parameters = parametersOf(model);
  const sums = new LinearSums(labels.length);
  const columnOf = new Map(labels.map((label, index) => [label && classes?.placeOf(label), index]));
  for (const cell of all(element, 'ParamMatrix', 'PCell')) {
    const [label, name] = [classes && optional(cell, 'targetCategory'), required(cell, 'parameterName')];
    if (!parameters.has(name)) invalid(`there is no parameter "${name}"`);
    const [value, beta] = [parameters.get(name), numeric(cell, 'beta')];
    const targets = label === undefined ? count(labels.length) : [columnOf.get(classes?.placeOf(label)) ?? []].flat();
    scope.shared.spend(targets.length - 1);
    for (const index of targets) {
      if (value) sums.add(index, beta, value);
      else sums.addConstant(index, beta);
    }
  }
  return sums.total(scope.shared.zeros);
}

/** Each is the product of its cells. One with none is an intercept. */
function parametersOf({ element, scope }: Model): Map<string, Value | undefined> {
  const namesIn = (...path: string[]): string[] => all(element, ...path).map((each) => required(each, 'name'));
  const parameters = new Map<string, Value | undefined>(
    namesIn('ParameterList', 'Parameter').map((name) => [name, undefined]),
  );
  const factors = new Set(namesIn('FactorList', 'Predictor'));
  const cells = all(element, 'PPMatrix', 'PPCell');
  const isFactor = (cell: Element): boolean => factors.has(required(cell, 'predictorName'));
  // Factors come first: where one rules a parameter out, its covariates may be missing.
  for (const cell of [...cells.filter(isFactor), ...cells.filter((each) => !isFactor(each))]) {
    if (optional(cell, 'targetCategory') !== undefined) unsupported('a <PPCell> for one class');
    const [parameter, predictor] = [required(cell, 'parameterName'), required(cell, 'predictorName')];
    const field = scope.field(predictor);
    const factor = isFactor(cell)
      ? m.missingWith(field.value, m.cast(isValueOf(cell, field, scope)))
      : m.raised(numberIn(field), numeric(cell, 'value'));
    const earlier = parameters.get(parameter);
    parameters.set(parameter, earlier ? m.where(m.equal(earlier, 0), 0, m.multiply(earlier, factor)) : factor);
  }
  return parameters;
}
