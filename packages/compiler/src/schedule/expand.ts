// The rewrites that few graphs need, which a page downloads apart.
import type { Graph } from '@inferloom/graph/graph';
import { inlineConstantIfs } from '@inferloom/graph/passes/constant-ifs';
import { expandFusedOperators } from '@inferloom/graph/passes/expand-fused';
import { sortNodes } from '@inferloom/graph/passes/sort-nodes';
import { widenFloat16 } from '@inferloom/graph/passes/widen-float16';

export const expand = (graph: Graph): Graph => expandFusedOperators(widenFloat16(inlineConstantIfs(sortNodes(graph))));
