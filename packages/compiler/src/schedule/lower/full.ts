// All the rules. A page downloads them for a graph that the basic ones do not cover.
import { InferloomError } from '@inferloom/core';
import type { Graph } from '@inferloom/graph/graph';
import { canEvaluate, type Operators } from '@inferloom/graph/ops/operator';
import { dequantiseDynamicProducts } from '@inferloom/graph/passes/dynamic-products';
import { sortNodes } from '@inferloom/graph/passes/sort-nodes';
import { markExact } from '../exact';
import { fuseNormalisation } from '../normalisation';
import { withAttention } from './attention';
import { arithmeticWith, CURVES } from './curves';
import { gatherFirst, narrowToFirstToken } from './first-token';
import { GROUPED } from './groups';
import { productOfMaps } from './heads';
import { NORMALISE } from './normalise';
import { QUANTISED, throughQuantised } from './quantised';
import { lowerToReference } from './reference';
import { RESAMPLE } from './resample';
import { joinTokens } from './sequence';
import { type Lowering, type Lowerings, lowerBy, type Node, type Rules, type Value } from './values';

const by =
  (table: Lowerings): Lowering =>
  (node) =>
    lowerBy(table, node);

/** The first lowering that gives a value counts. A refusal stands only if not even a reference operator runs the node. */
function lowerWith(lowerings: Lowering[], node: Node): Value {
  let refusal: unknown;
  for (const lowering of lowerings) {
    try {
      const value = lowering(node);
      if (value) return value;
    } catch (thrown) {
      if (!(thrown instanceof InferloomError && thrown.code === 'unsupported-model')) throw thrown;
      refusal = thrown;
    }
  }
  if (refusal && !canEvaluate(node.builder.operators[node.op], node)) throw refusal;
  return lowerToReference(node);
}

/** The passes that these rules rely on. */
export const prepare = (graph: Graph, operators: Operators, expand = (sorted: Graph) => sorted): Graph =>
  markExact(fuseNormalisation(dequantiseDynamicProducts(expand(sortNodes(graph)))), operators);

/** It is given the basic rules and the operators, so that a page does not download them twice. */
export function fullRules(basic: Rules, operators: Operators): Rules {
  const ofSeveralMaps = { ...arithmeticWith(basic.lower), Concat: joinTokens, MatMul: productOfMaps };
  const tables = [CURVES, NORMALISE, RESAMPLE, QUANTISED, ofSeveralMaps, { Gather: gatherFirst }];
  const lowerings = [throughQuantised, by(GROUPED), basic.lower, ...tables.map(by)];
  return {
    lower: (node) => withAttention(node, (each) => lowerWith(each.attributes.exact ? [] : lowerings, each)),
    operators,
    refine: narrowToFirstToken,
  };
}
