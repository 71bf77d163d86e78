import { unsupported, type Value } from '@inferloom/graph/build';
import * as m from '../maths';
import type { Classes, Model, Prediction } from '../prediction';
import { all, type Element, numeric, one, optional, required } from '../xml';
import { decisionsOf, type Leaf } from './decisions';
import { type Entry, sumLeaves } from './forest';

export function tree(model: Model): Prediction {
  const { element, scope, classes } = model;
  const trees = [decisionsOf(model, one(element, 'Node'))];
  const each = (width: number, entriesOf: (leaf: Leaf) => Entry[]): Value =>
    sumLeaves(trees, width, entriesOf, scope.shared.zeros);
  const value = each(1, (leaf) => [[0, scoreOf(leaf, classes)]]);
  const entity = (): Value => each(1, (leaf) => [[0, scope.literal(leaf?.attributes.id ?? '', { type: 'string' })]]);
  if (!classes) return { value, entity };
  const perClass = (entriesOf: (leaf: Element) => Entry[]): Value =>
    m.missingWith(
      value,
      each(classes.count, (leaf) => (leaf ? entriesOf(leaf) : [])),
    );
  const confidences = (): Value =>
    numeric(element, 'missingValuePenalty', 1) === 1
      ? perClass((leaf) =>
          all(leaf, 'ScoreDistribution').map((share) => [placeOf(share, classes), numeric(share, 'confidence', 0)]),
        )
      : unsupported('a confidence with a "missingValuePenalty"');
  return { value, entity, confidences, probabilities: perClass((leaf) => distributionOf(leaf, classes)) };
}

const placeOf = (share: Element, classes: Classes): number => classes.placeOf(required(share, 'value'));

/** A number, or a place among the classes. */
export function scoreOf(leaf: Leaf, classes: Classes | undefined): number {
  if (!leaf) return m.MISSING;
  if (!classes) return numeric(leaf, 'score', m.MISSING);
  const label = optional(leaf, 'score');
  if (label !== undefined) return classes.placeOf(label);
  return distributionOf(leaf, classes).reduce((best, each) => (each[1] > best[1] ? each : best), [m.MISSING, -1])[0];
}

/** Each class's probability. A leaf that gives none is sure of its score. */
export function distributionOf(leaf: Element, classes: Classes): Entry[] {
  const shares = all(leaf, 'ScoreDistribution');
  const label = optional(leaf, 'score');
  if (shares.length === 0) return label === undefined ? [] : [[classes.placeOf(label), 1]];
  const isStated = shares.every((share) => optional(share, 'probability') !== undefined);
  const amounts = shares.map((share) => numeric(share, isStated ? 'probability' : 'recordCount'));
  const total = isStated ? 1 : amounts.reduce((sum, amount) => sum + amount, 0) || 1;
  return shares.map((share, index) => [placeOf(share, classes), (amounts[index] as number) / total]);
}
