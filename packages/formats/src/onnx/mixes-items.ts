import type { OnnxProgram } from '@inferloom/core';
import { decodeGraph, type GraphNode, type PlainGraph } from './graph';
import { modelOf } from './program';
import { learnFrom, learnStart } from './value-facts';

const ALONG_AN_AXIS = /^((Log)?Softmax|Hardmax|LpNormalization|LayerNormalization|TopK|ArgMax|ArgMin)$/;

/**
 * Whether an operator takes a statistic of an input's elements over their first dimension, so that one item of a batch
 * could change another's result. That dimension may no longer be the batch by then, which costs only speed.
 */
export function mixesItems(program: OnnxProgram): boolean {
  const { graph } = modelOf(program);
  if (!graph) return false;
  const facts = learnStart(graph);
  for (const node of graph.node) learnFrom(node, facts);
  const plain = decodeGraph(program);
  return plain.nodes.some((node) => facts.fed.has(node.inputs[0] ?? '') && spansFirstAxis(node, plain));
}

function spansFirstAxis({ op, inputs: [, second], attributes }: GraphNode, { constant }: PlainGraph): boolean {
  // Its scale comes from the least and the most of the whole tensor.
  if (op === 'DynamicQuantizeLinear' || op === 'com.microsoft.DynamicQuantizeMatMul') return true;
  if (op === 'BatchNormalization') return attributes.training_mode === 1;
  if (ALONG_AN_AXIS.test(op)) return (attributes.axis ?? (op.startsWith('Arg') ? 0 : undefined)) === 0;
  if (!/^(Reduce|CumSum$|MeanVarianceNormalization$)/.test(op)) return false;
  const axes = second ? constant(second)?.data : ((attributes.axes ?? []) as number[]);
  return axes !== undefined && (axes.length === 0 ? !attributes.noop_with_empty_axes : axes.includes(0));
}
