import type { GraphBuilder } from '../builder';
import type { Graph, Node, Subgraph, ValueInfo } from '../graph';
import { subgraphIn } from '../nodes';
import { isKnown } from '../ops/dims';
import { listOf } from '../ops/operands';
import { hoistConstants } from './constant-nodes';
import { Operands } from './operands';
import { replaceNodes, valuesIn } from './replace-nodes';
import { sortNodes } from './sort-nodes';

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

/** The branch that an If takes in every run, if that is known. */
function branchOf({ op, inputs: [name = ''], attributes }: Node, operands: Operands): Subgraph | undefined {
  const [condition, ...more] = (op === 'If' && listOf(operands.get(name))) || [];
  return isKnown(condition) && more.length === 0
    ? subgraphIn(attributes[condition ? 'then_branch' : 'else_branch'])
    : undefined;
}

/** Replaces an If by the branch that it takes, where its condition follows from constants and declared shapes. */
export function inlineConstantIfs(graph: Graph): Graph {
  if (!graph.nodes.some(({ op }) => op === 'If')) return graph;
  const operands = new Operands(graph);
  function write(node: Node, builder: GraphBuilder): void {
    const taken = branchOf(node, operands);
    if (taken?.outputs.length !== node.outputs.length) {
      operands.addNode(node);
      builder.addNode(node);
      return;
    }
    const branch = hoistConstants(sortNodes({ ...graph, ...taken }));
    // Another branch may use the same names.
    const names = new Map(valuesIn(branch).map((name) => [name, name && builder.newName('branch')]));
    for (const [name, constant] of branch.constants) names.set(name, builder.addConstant(constant));
    const { nodes, constants, outputs } = renamed(branch, (name) => names.get(name) ?? name);
    for (const [name, constant] of constants) operands.addConstant(name, constant);
    for (const each of nodes) write(each, builder);
    for (const [index, { name }] of outputs.entries())
      write({ op: 'Identity', inputs: [name], outputs: node.outputs.slice(index, index + 1), attributes: {} }, builder);
  }
  return hoistConstants(replaceNodes(graph, (node, builder) => void write(node, builder)));
}
