import { sizeOf } from '@inferloom/core';
import type { Graph, Node } from '@inferloom/graph/graph';
import { producersOf } from '@inferloom/graph/nodes';
import { removeDeadCode } from '@inferloom/graph/passes/dead-code';

export interface SplitGraph {
  /** From the input to one row of features. */
  backbone: Graph;
  /** From any number of those rows to the output. */
  head: Graph;
  /** How many weights the head has. */
  weights: number;
}

const BY_ROW = /^(Gemm|BatchNormalization|Relu|Identity)$/;

/** Cuts a graph whose one output is a single row before its last dense layers, and frees their batch. */
export function splitHead(graph: Graph): SplitGraph | undefined {
  const [output, ...others] = graph.outputs;
  const [rows, length, more] = output?.shape ?? [];
  if (output?.type !== 'float32' || others.length > 0 || rows !== 1 || !length || more !== undefined) return undefined;
  const isByRow = ({ op, inputs: [, ...rest], attributes }: Node): boolean =>
    BY_ROW.test(op) &&
    !attributes.transA &&
    !attributes.training_mode &&
    rest.every((name) => !name || graph.constants.has(name));

  const producers = producersOf(graph);
  const nodes: Node[] = [];
  for (let name = output.name; ; name = nodes[0]?.inputs[0] ?? '') {
    const node = producers.get(name);
    if (node?.outputs.length !== 1 || !isByRow(node) || nodes.includes(node)) break;
    nodes.unshift(node);
  }
  const first = nodes.findIndex(({ op }) => op === 'Gemm');
  const name = nodes[first]?.inputs[0] ?? '';
  if (!producers.has(name)) return undefined;

  const head = removeDeadCode({
    ...graph,
    inputs: [{ name, type: 'float32', shape: ['batch', null] }],
    outputs: [{ ...output, shape: ['batch', length] }],
    nodes: nodes.slice(first),
    declared: [],
  });
  return {
    backbone: removeDeadCode({ ...graph, outputs: [{ name, type: 'float32' }], declared: [] }),
    head,
    weights: [...head.constants.values()].reduce((sum, { shape }) => sum + sizeOf(shape), 0),
  };
}
