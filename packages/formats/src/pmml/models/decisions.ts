import { invalid, unsupported, type Value } from '@inferloom/graph/build';
import * as m from '../maths';
import { isPresent, type Predicate, predicateOf, type Test, truthIn } from '../predicates';
import type { Model } from '../prediction';
import { type Element, optional, required } from '../xml';

/** The <Node> that gives the score, or null for none. */
export type Leaf = Element | null;
/** A tree of two-way branches, as ONNX has them. */
export type Decision = Branch | Leaf;

export interface Branch extends Pick<Test, 'value' | 'against'> {
  yes: Decision;
  no: Decision;
  isMissingYes: boolean;
}

/** The runtime goes down a tree by recursion as it loads it. Each child of a node is a level. */
const MAX_LEVELS = 2000;

export const isBranch = (decision: Decision): decision is Branch => decision !== null && 'yes' in decision;

export function walk(
  decision: Decision,
  visitor: { onBranch?(branch: Branch): unknown; onLeaf?(leaf: Leaf): unknown },
): void {
  if (!isBranch(decision)) return void visitor.onLeaf?.(decision);
  visitor.onBranch?.(decision);
  walk(decision.yes, visitor);
  walk(decision.no, visitor);
}

function branch({ value, against, isNegated }: Test, holds: Decision, fails: Decision, missingHolds: boolean): Branch {
  const [yes, no] = isNegated ? [fails, holds] : [holds, fails];
  return { value, against, yes, no, isMissingYes: missingHolds !== isNegated };
}

const mayBeUnknown = (predicate: Predicate | undefined): predicate is Test =>
  typeof predicate === 'object' && predicate.ifMissing === undefined;

function areOpposite(a: Predicate | undefined, b: Test): boolean {
  return mayBeUnknown(a) && a.value === b.value && a.against === b.against && a.isNegated !== b.isNegated;
}

/** Rewrites a <TreeModel>, with its strategies for missing values and dead ends. No subtree is written twice. */
export function decisionsOf({ element, scope }: Model, root: Element): Decision {
  const strategy = optional(element, 'missingValueStrategy') ?? 'none';
  const keepsLast = optional(element, 'noTrueChildStrategy') === 'returnLastPrediction';

  function descend(node: Element, level: number): Decision {
    const children = node.children.filter(({ tag }) => tag === 'Node');
    if (children.length === 0) return node;
    if (level + children.length > MAX_LEVELS) unsupported(`a tree of more than ${MAX_LEVELS} tests on one path`);
    let predicates = children.map((child) => predicateOf(child, scope));
    if (strategy === 'defaultChild' && predicates.some(mayBeUnknown)) {
      const id = required(node, 'defaultChild');
      const fallback = children.findIndex(({ attributes }) => attributes.id === id);
      predicates = withDefault(predicates, fallback < 0 ? invalid(`a <Node> has no child "${id}"`) : fallback);
    }
    const stop = strategy === 'lastPrediction' ? node : strategy === 'nullPrediction' ? null : undefined;

    let rest: Decision = keepsLast && node.attributes.score !== undefined ? node : null;
    for (let index = children.length - 1; index >= 0; index--) {
      const [predicate, before] = [predicates[index] as Predicate, predicates[index - 1]];
      if (predicate === false) continue;
      const child = descend(children[index] as Element, level + index + 1);
      if (predicate === true) rest = child;
      else if (stop === undefined || !mayBeUnknown(predicate))
        rest = branch(predicate, child, rest, predicate.ifMissing ?? false);
      else if (areOpposite(before, predicate)) rest = child;
      else rest = branch(isPresent(predicate.value), branch(predicate, child, rest, false), stop, false);
    }
    return rest;
  }

  const [entry, tree] = [predicateOf(root, scope), descend(root, 0)];
  if (typeof entry === 'boolean') return entry ? tree : null;
  return branch(entry, tree, null, entry.ifMissing ?? false);
}

/** Predicates that are never unknown, and that lead to the default child where one of those given would be. */
function withDefault(predicates: Predicate[], fallback: number): Predicate[] {
  const [first] = predicates;
  const isSameField = (predicate: Predicate): predicate is Test =>
    mayBeUnknown(predicate) && mayBeUnknown(first) && predicate.value === first.value;
  const isPlain = predicates.every(
    (each, index) => isSameField(each) || (each === true && index >= Math.max(fallback, 1)),
  );
  if (isPlain) {
    const isPair =
      predicates.length === 2 && isSameField(predicates[1] as Test) && areOpposite(first, predicates[1] as Test);
    return predicates.map((each, index) =>
      each === true || (isPair && index === 1) ? true : { ...(each as Test), ifMissing: index === fallback },
    );
  }
  const choice = predicates.reduceRight<Value>((rest, predicate, index) => {
    const truth = truthIn(predicate);
    return m.where(m.isMissing(truth), fallback, m.where(m.equal(truth, 1), index, rest));
  }, m.lift(predicates.length));
  return predicates.map((_, index) => ({ value: choice, against: index, isNegated: false, ifMissing: false }));
}
