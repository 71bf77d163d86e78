// The rewrites that few graphs need, which a page downloads apart.
import type { Graph } from '@inferloom/graph/graph';
import { foldBlockWeights } from '@inferloom/graph/passes/block-weights';
import { inlineConstantIfs } from '@inferloom/graph/passes/constant-ifs';
import { removeDeadCode } from '@inferloom/graph/passes/dead-code';
import { expandFusedOperators } from '@inferloom/graph/passes/expand-fused';
import { widenFloat16 } from '@inferloom/graph/passes/widen-float16';

/** Blocks that had float16 scales, or lay in a branch, can only then be folded. */
export const expand = (graph: Graph): Graph =>
  foldBlockWeights(removeDeadCode(expandFusedOperators(widenFloat16(inlineConstantIfs(graph)))));
