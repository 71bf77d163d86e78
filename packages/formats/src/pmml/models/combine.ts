import * as g from '@inferloom/graph/build';
import { count, invalid, type Value } from '@inferloom/graph/build';
import * as m from '../maths';
import type { Model, Prediction } from '../prediction';
import { type Element, numeric, one, optional, required } from '../xml';
import { decisionsOf, type Leaf, walk } from './decisions';
import { type Entry, sumLeaves } from './forest';
import { distributionOf, scoreOf } from './tree';

export interface Segment {
  element: Element;
  model: Model;
  /** The rows that it applies to, unless that is all. */
  applies?: Value;
  /** It is a tree with no <Targets>, so its leaves are its result. */
  isBareTree: boolean;
  predict(): Prediction;
}

interface Totals {
  /** The weighted sum of the numbers, the votes or the probabilities. */
  sums: Value;
  /** The weight of the segments that predict nothing, and that of all which apply. */
  missing: m.Operand;
  total: m.Operand;
}

/** Sums, averages and votes. */
export function combine(segmentation: Element, segments: Segment[], { classes, scope }: Model): Prediction {
  const method = required(segmentation, 'multipleModelMethod');
  const isVote = method.endsWith('Vote');
  if (classes ? /sum$/i.test(method) : isVote) invalid(`"${method}" does not suit what it predicts`);
  const weightOf = ({ element }: Segment): number =>
    method.startsWith('weighted') ? numeric(element, 'weight', 1) : 1;
  const { zeros } = scope.shared;
  const bare = new Set(segments.filter(({ isBareTree, applies }) => isBareTree && !applies));
  const allTotals = segments
    .filter((each) => !bare.has(each))
    .map((each) => totalsOfSegment(each, weightOf(each), isVote));
  if (bare.size > 0) allTotals.push(totalsOfTrees([...bare], weightOf, isVote, zeros));
  function sumOf(key: keyof Totals): Value {
    const parts = allTotals.map((totals) => m.lift(totals[key]));
    return m.fold(parts, m.add);
  }
  const [sums, missing, total] = [sumOf('sums'), sumOf('missing'), sumOf('total')];

  const treatment = optional(segmentation, 'missingPredictionTreatment') ?? 'continue';
  const isLenient = treatment === 'skipSegment' || (treatment === 'continue' && isVote);
  const allowed = isLenient ? m.multiply(total, numeric(segmentation, 'missingThreshold', 1)) : 0;
  const present = m.subtract(total, missing);
  let isMissingResult = m.or(m.less(allowed, missing), m.equal(total, 0));
  // A missing prediction then counts as a vote too.
  if (treatment === 'continue' && isVote) isMissingResult = m.or(isMissingResult, m.less(m.rowMax(sums), missing));
  const result = m.where(isMissingResult, m.MISSING, /sum$/i.test(method) ? sums : m.divide(sums, present));
  return classes ? { value: m.largest(result), probabilities: result } : { value: result };
}

function totalsOfSegment({ predict, applies, model: { classes } }: Segment, weight: number, isVote: boolean): Totals {
  const { value, probabilities } = predict();
  const share =
    classes &&
    (isVote ? m.oneHot(value, classes.count) : (probabilities ?? invalid('a segment gives no probabilities')));
  const total = applies ? m.where(applies, weight, 0) : weight;
  const isAbsent = m.isMissing(value);
  return { sums: m.where(isAbsent, 0, m.multiply(share ?? value, total)), missing: m.where(isAbsent, total, 0), total };
}

/** One ensemble for all the plain trees, since a forest is mostly such trees. */
function totalsOfTrees(
  segments: Segment[],
  weightOf: (segment: Segment) => number,
  isVote: boolean,
  zeros: Value,
): Totals {
  const classes = segments[0]?.model.classes;
  const width = classes?.count ?? 1;
  const trees = segments.map(({ model }) => decisionsOf(model, one(model.element, 'Node')));
  const weights = segments.map(weightOf);
  let hasMissing = false;
  for (const tree of trees) walk(tree, { onLeaf: (leaf) => (hasMissing ||= Number.isNaN(scoreOf(leaf, classes))) });
  function entriesOf(leaf: Leaf, tree: number): Entry[] {
    const [score, weight] = [scoreOf(leaf, classes), weights[tree] as number];
    if (Number.isNaN(score)) return [[width, weight]];
    if (!classes) return [[0, weight * score]];
    return isVote
      ? [[score, weight]]
      : distributionOf(leaf as Element, classes).map(([place, share]) => [place, weight * share]);
  }
  const sums = sumLeaves(trees, width + Number(hasMissing), entriesOf, zeros);
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return hasMissing
    ? { sums: m.columns(sums, count(width)), missing: m.columnAt(sums, width), total }
    : { sums, missing: 0, total };
}

/** Of the numbers that the segments which apply predict. */
export function median(segmentation: Element, segments: Segment[], { scope }: Model): Prediction {
  const sideBySide = (column: (segment: Segment) => Value): Value =>
    m.concatColumns(segments.map(column), scope.shared.zeros);
  const all = sideBySide(({ predict }) => predict().value);
  const flags = sideBySide(({ applies }) => (applies ? m.cast(applies) : m.lift(1)));
  const applies = m.less(0, flags);
  const countOf = (test: Value): Value => m.rowSum(m.cast(m.and(applies, test)));
  const [present, missing] = [countOf(m.not(m.isMissing(all))), countOf(m.isMissing(all))];
  const ranked = m.where(applies, m.orElse(all, Infinity), Infinity);
  const [sorted] = g.topK(ranked, g.integers([segments.length]), 1, false);
  const middle = m.clamp(m.divide(m.subtract(present, 1), 2), 0, Infinity);
  const at = (place: Value): Value => g.emit('GatherElements', [sorted, m.cast(place, 'int64')], { axis: 1 });
  const isLenient = optional(segmentation, 'missingPredictionTreatment') === 'skipSegment';
  const allowed = isLenient ? m.multiply(m.add(present, missing), numeric(segmentation, 'missingThreshold', 1)) : 0;
  const isMissingResult = m.or(m.less(allowed, missing), m.equal(present, 0));
  return { value: m.where(isMissingResult, m.MISSING, m.divide(m.add(at(m.floor(middle)), at(m.ceil(middle))), 2)) };
}
