import { count, invalid, type Value } from '@inferloom/graph/build';
import { numberIn } from '../column';
import { evaluate } from '../expressions';
import * as m from '../maths';
import { classify, type Model, type Prediction } from '../prediction';
import type { Scope } from '../scope';
import { INVERSE_LINKS, logistic } from '../special-functions';
import { all, chosen, type Element, numeric, optional, required } from '../xml';
import { LinearSums } from './linear';

type Link = (x: Value) => Value;

const FOR_NUMBERS: Record<string, Link> = { ...INVERSE_LINKS, none: (x) => x, softmax: logistic, exp: m.exp };
const FOR_CLASSES: Record<string, Link> = { ...INVERSE_LINKS, none: (x) => x };

export function regression(model: Model): Prediction {
  const { element, scope, classes } = model;
  const tables = all(element, 'RegressionTable');
  if (classes ? tables.length < 2 : tables.length !== 1) invalid(`it has ${tables.length} of <RegressionTable>`);
  const scores = scoresOf(tables, scope);
  if (!classes) return { value: chosen(FOR_NUMBERS, element, 'normalizationMethod', 'none')(scores) };
  const labels = tables.map((table) => required(table, 'targetCategory'));
  return classify(probabilitiesOf(scores, model), labels, model);
}

function scoresOf(tables: Element[], scope: Scope): Value {
  const sums = new LinearSums(tables.length);
  for (const [index, table] of tables.entries()) {
    sums.addConstant(index, numeric(table, 'intercept'));
    for (const term of table.children) {
      const weight = numeric(term, 'coefficient');
      if (term.tag === 'PredictorTerm') {
        const factors = term.children.map((factor) => numberIn(evaluate(factor, scope)));
        if (factors.length === 0) invalid('a <PredictorTerm> is empty');
        sums.add(index, weight, m.fold(factors, m.multiply));
        continue;
      }
      const field = scope.field(required(term, 'name'));
      if (term.tag === 'NumericPredictor')
        sums.add(index, weight, m.raised(numberIn(field), numeric(term, 'exponent', 1)));
      else sums.addLevel(index, weight, field.value, scope.literal(required(term, 'value'), field));
    }
  }
  return sums.total(scope.shared.zeros);
}

function probabilitiesOf(scores: Value, { element, scope, classes }: Model): Value {
  const { zeros } = scope.shared;
  const method = optional(element, 'normalizationMethod') ?? 'none';
  if (method === 'softmax' && !classes?.isOrdinal) return m.softmax(scores);
  if (method === 'simplemax') return m.normalisedRows(scores);
  const link = chosen(FOR_CLASSES, element, 'normalizationMethod', 'none');
  const each = count(m.widthOf(scores)).map((index) => link(m.columnAt(scores, index)));
  const leading = each.slice(0, -1);
  if (classes?.isOrdinal) return fromCumulative(leading, zeros);
  if (each.length === 2) return withRest(m.clamp(each[0] as Value, 0, 1), zeros);
  return method === 'none'
    ? withRest(m.concatColumns(leading, zeros), zeros)
    : m.normalisedRows(m.concatColumns(each, zeros));
}

/** The last class takes what the others leave. */
export const withRest = (leading: Value, zeros: Value): Value =>
  m.concatColumns([leading, m.subtract(1, m.rowSum(leading))], zeros);

/** From the chance of each class or a lower one, for all but the last. */
export function fromCumulative(leading: Value[], zeros: Value): Value {
  return m.subtract(m.concatColumns([...leading, m.lift(1)], zeros), m.concatColumns([zeros, ...leading], zeros));
}
