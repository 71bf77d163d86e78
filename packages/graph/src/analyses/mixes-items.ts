import { numbersOf } from '../constants';
import type { Graph, Node } from '../graph';
import { addNodeFacts, initialFacts } from './value-facts';

const ALONG_AN_AXIS = /^((Log)?Softmax|Hardmax|LpNormalization|LayerNormalization|TopK|ArgMax|ArgMin)$/;

/**
 * Whether an operator takes a statistic of an input's elements over their first dimension, so that one item of a batch
 * could change another's result. That dimension may no longer be the batch by then, which costs only speed.
 */
export function mixesItems(graph: Graph): boolean {
  const facts = initialFacts(graph);
  for (const node of graph.nodes) addNodeFacts(node, facts);
  return graph.nodes.some((node) => facts.fed.has(node.inputs[0] ?? '') && spansFirstAxis(node, graph));
}

function spansFirstAxis({ op, inputs: [, second], attributes }: Node, { constants }: Graph): boolean {
  // Its scale comes from the least and the most of the whole tensor.
  if (op === 'DynamicQuantizeLinear' || op === 'com.microsoft.DynamicQuantizeMatMul') return true;
  if (op === 'BatchNormalization') return attributes.training_mode === 1;
  if (ALONG_AN_AXIS.test(op)) return (attributes.axis ?? (op.startsWith('Arg') ? 0 : undefined)) === 0;
  if (!/^(Reduce|CumSum$|MeanVarianceNormalization$)/.test(op)) return false;
  const axes = second ? numbersOf(constants.get(second)) : (attributes.axes ?? []);
  return Array.isArray(axes) && (axes.length === 0 ? !attributes.noop_with_empty_axes : axes.includes(0));
}
