import type { Value } from '@inferloom/graph/build';
import * as g from '@inferloom/graph/build';
import { constantOf } from '@inferloom/graph/constants';
import * as m from '../maths';
import { type Decision, isBranch, type Leaf, walk } from './decisions';
import { Features } from './features';

/** What a leaf adds to which of the sums. */
export type Entry = [sum: number, amount: number];

const [AT_MOST, MEMBER] = [0, 6];
/** Leaves of several numbers are looked up for so many trees at a time, which bounds the memory of a large batch. */
const TREES_AT_ONCE = 32;

/** Writes trees as one TreeEnsemble, the one tree operator of ONNX that compares and adds in float64. */
function ensemble(
  trees: Decision[],
  width: number,
  entryOf: (leaf: Leaf, tree: number) => Entry,
  zeros: Value,
  features: Features,
): Value {
  const list = (): number[] => [];
  const nodes = {
    featureids: list(),
    truenodeids: list(),
    trueleafs: list(),
    falsenodeids: list(),
    falseleafs: list(),
    missing_value_tracks_true: list(),
  };
  const [modes, splits, members, targets, weights] = [list(), list(), list(), list(), list()];

  function write(decision: Decision, tree: number): number {
    if (!isBranch(decision)) {
      const [sum, amount] = entryOf(decision, tree);
      targets.push(sum);
      return weights.push(amount) - 1;
    }
    const { against, yes, no, isMissingYes } = decision;
    const { place, members: set } =
      decision.value === zeros ? { place: 0, members: undefined } : features.testOf(decision);
    const at = modes.push(set ? MEMBER : AT_MOST) - 1;
    // NaN ends a set.
    if (set) for (const member of [...set, m.MISSING]) members.push(member);
    splits.push(set ? 0 : (against as number));
    nodes.featureids.push(place);
    nodes.missing_value_tracks_true.push(Number(isMissingYes));
    nodes.trueleafs.push(Number(!isBranch(yes)));
    nodes.falseleafs.push(Number(!isBranch(no)));
    nodes.truenodeids.push(0);
    nodes.falsenodeids.push(0);
    nodes.truenodeids[at] = write(yes, tree);
    nodes.falsenodeids[at] = write(no, tree);
    return at;
  }

  // The operator has no tree that is only a leaf.
  const rooted = (tree: Decision): Decision =>
    isBranch(tree) ? tree : { value: zeros, against: 0, yes: tree, no: tree, isMissingYes: false };
  const attributes = {
    n_targets: width,
    tree_roots: trees.map((tree, index) => write(rooted(tree), index)),
    ...Object.fromEntries(Object.entries(nodes).map(([name, numbers]) => [`nodes_${name}`, numbers])),
    nodes_modes: { tensor: constantOf('uint8', [modes.length], Uint8Array.from(modes)) },
    nodes_splits: m.doubles(splits),
    ...(members.length > 0 && { membership_values: m.doubles(members) }),
    leaf_targetids: targets,
    leaf_weights: m.doubles(weights),
  };
  return g.emit('ai.onnx.ml.TreeEnsemble', [features.matrix], attributes, { shape: [m.rowsOf(zeros), width] });
}

/** For each record, `width` sums over the leaves that it reaches. */
export function sumLeaves(
  trees: Decision[],
  width: number,
  entriesOf: (leaf: Leaf, tree: number) => Entry[],
  zeros: Value,
): Value {
  const features = new Features(trees, zeros);
  const leaves = trees.map((tree, index) => {
    const entries = new Map<Leaf, Entry[]>();
    const addedBy = (leaf: Leaf): Entry[] => entriesOf(leaf, index).filter(([, amount]) => amount !== 0);
    walk(tree, { onLeaf: (leaf) => entries.set(leaf, addedBy(leaf)) });
    return entries;
  });
  const isSingle = leaves.every((entries) => [...entries.values()].every(({ length }) => length <= 1));
  if (isSingle) return ensemble(trees, width, (leaf, tree) => leaves[tree]?.get(leaf)?.[0] ?? [0, 0], zeros, features);

  // The operator's leaves hold one number, so each gives its place in a table.
  const parts: Value[] = [];
  for (let first = 0; first < trees.length; first += TREES_AT_ONCE) {
    const some = trees.slice(first, first + TREES_AT_ONCE);
    const rows: Entry[][] = [];
    const placeOf = (leaf: Leaf, tree: number): Entry => [tree, rows.push(leaves[first + tree]?.get(leaf) ?? []) - 1];
    const places = ensemble(some, some.length, placeOf, zeros, features);
    const table = m.cells(rows.length, width);
    for (const [row, entries] of rows.entries()) for (const [sum, amount] of entries) table[row * width + sum] = amount;
    parts.push(m.sumOfRows(m.matrix(table, width), places));
  }
  return m.fold(parts, m.add);
}
