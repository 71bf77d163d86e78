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
import { withAttention } from './attention';
import { BASIC_LOWERINGS } from './basic';
import { CURVES } from './curves';
import { GROUPED } from './groups';
import { productOfMaps } from './heads';
import { NORMALISE } from './normalise';
import { QUANTISED, throughQuantised } from './quantised';
import { lowerToReference } from './reference';
import { RESAMPLE } from './resample';
import { joinTokens } from './sequence';
import { type Lowering, lowerBy, type Node, type Rules, type Value } from './values';

const PASSES = [
  sortNodes,
  inlineConstantIfs,
  widenFloat16,
  expandFusedOperators,
  foldBlockWeights,
  dequantiseDynamicProducts,
  fuseNormalisation,
];

const OF_SEVERAL_MAPS = { Concat: joinTokens, MatMul: productOfMaps };
const TABLES = [GROUPED, BASIC_LOWERINGS, CURVES, NORMALISE, RESAMPLE, QUANTISED, OF_SEVERAL_MAPS];
/** The first that gives a value has lowered the node. */
const LOWERINGS: Lowering[] = [throughQuantised, ...TABLES.map((table) => (node: Node) => lowerBy(table, node))];

/** A refusal stands only if nothing else can run the node, not even its reference operator. */
function lowerPlainly(node: Node): Value {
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
  return lowerToReference(node);
}

export const FULL: Rules = {
  prepare: (graph: Graph) => PASSES.reduce((simpler, pass) => pass(simpler), graph),
  lower: (node) => withAttention(node, lowerPlainly),
  operators: REFERENCE,
};
