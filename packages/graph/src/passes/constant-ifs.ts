import { numbersOf } from '../constants';
import type { Graph, Node, Subgraph, ValueInfo } from '../graph';
import { subgraphIn } from '../nodes';
import { hoistConstants } from './constant-nodes';
import { replaceNodes, valuesIn } from './replace-nodes';

function renamed(graph: Subgraph, rename: (name: string) => string): Subgraph {
  const ofValue = (value: ValueInfo): ValueInfo => ({ ...value, name: rename(value.name) });
  function ofNode(node: Node): Node {
    const attributes = Object.entries(node.attributes).map(([name, value]) => {
      const inner = subgraphIn(value);
      return [name, inner ? { graph: renamed(inner, rename) } : value];
    });
    const [inputs, outputs] = [node.inputs.map(rename), node.outputs.map(rename)];
    return { ...node, inputs, outputs, attributes: Object.fromEntries(attributes) };
  }
  return {
    inputs: graph.inputs.map(ofValue),
    outputs: graph.outputs.map(ofValue),
    nodes: graph.nodes.map(ofNode),
    constants: new Map([...graph.constants].map(([name, constant]) => [rename(name), constant])),
    declared: [],
  };
}

/** Replaces each If whose condition is a constant by the branch that it takes. */
export function inlineConstantIfs(graph: Graph): Graph {
  if (!graph.nodes.some(({ op }) => op === 'If')) return graph;
  const inlined = replaceNodes(graph, (node, builder) => {
    const condition = node.op === 'If' ? numbersOf(graph.constants.get(node.inputs[0] ?? '')) : undefined;
    const branch = condition?.length === 1 && subgraphIn(node.attributes[condition[0] ? 'then_branch' : 'else_branch']);
    if (!branch || branch.outputs.length !== node.outputs.length) return node;
    // Another branch may use the same names.
    const names = new Map(valuesIn(branch).map((name) => [name, name && builder.newName('branch')]));
    for (const [name, constant] of branch.constants) names.set(name, builder.addConstant(constant));
    const { nodes, outputs } = renamed(branch, (name) => names.get(name) ?? name);
    for (const each of nodes) builder.addNode(each);
    for (const [index, { name }] of outputs.entries()) builder.op('Identity', [name], {}, node.outputs[index]);
    return undefined;
  });
  // A branch may hold further Ifs, and their conditions.
  return inlined === graph ? graph : inlineConstantIfs(hoistConstants(inlined));
}
