// All the rules. A page downloads them for a graph that the basic ones do not cover.
import { InferloomError } from '@inferloom/core';
import type { Graph } from '@inferloom/graph/graph';
import { canEvaluate } from '@inferloom/graph/ops/operator';
import { foldBlockWeights } from '@inferloom/graph/passes/block-weights';
import { inlineConstantIfs } from '@inferloom/graph/passes/constant-ifs';
import { dequantiseDynamicProducts } from '@inferloom/graph/passes/dynamic-products';
import { expandFusedOperators } from '@inferloom/graph/passes/expand-fused';
import { sortNodes } from '@inferloom/graph/passes/sort-nodes';
import { widenFloat16 } from '@inferloom/graph/passes/widen-float16';
import { REFERENCE } from '../../program/operators';
import { fuseNormalisation } from '../normalisation';
import { attention } from './attention';
import { BASIC_LOWERINGS } from './basic';
import { CURVES } from './curves';
import { GROUPED } from './groups';
import { NORMALISE } from './normalise';
import { QUANTISED, throughQuantised } from './quantised';
import { RESAMPLE } from './resample';
import { joinTokens } from './sequence';
import { type Lowering, lowerBy, type Rules } from './values';

const PASSES = [
  sortNodes,
  inlineConstantIfs,
  widenFloat16,
  expandFusedOperators,
  foldBlockWeights,
  dequantiseDynamicProducts,
  fuseNormalisation,
];

/** The first that gives a value has lowered the node. */
const LOWERINGS: Lowering[] = [
  throughQuantised,
  attention,
  ...[GROUPED, BASIC_LOWERINGS, CURVES, NORMALISE, RESAMPLE, QUANTISED, { Concat: joinTokens }].map(
    (table): Lowering =>
      (node) =>
        lowerBy(table, node),
  ),
];

/** A refusal stands only if nothing else can run the node, not even its reference operator. */
const lower: Lowering = (node) => {
  let refusal: unknown;
  for (const lowering of LOWERINGS) {
    try {
      const value = lowering(node);
      if (value) return value;
    } catch (thrown) {
      if (!(thrown instanceof InferloomError && thrown.code === 'unsupported-model')) throw thrown;
      refusal = thrown;
    }
  }
  if (refusal && !canEvaluate(REFERENCE[node.op], node)) throw refusal;
  return undefined;
};

export const FULL: Rules = {
  prepare: (graph: Graph) => PASSES.reduce((simpler, pass) => pass(simpler), graph),
  lower,
  operators: REFERENCE,
};
