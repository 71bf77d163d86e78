import { unknown } from '../ops/dims';
import { addNode, isConstant, type Node, nodesFor, type Value } from './value';
import { writeNodes } from './write';

export interface Loop {
  /** Whether there is a first iteration, and whether there is one after this. Both are scalars. */
  firstCondition: Value;
  nextCondition: Value;
  /** A `parameter` has no node and no data. It is `start` in the first iteration, and the last `next` after that. */
  carried: { parameter: Value; start: Value; next: Value }[];
  /** Kept from each iteration. */
  scanned: Value[];
}

/**
 * An ONNX Loop. Its body is whatever follows from the parameters, so all else is computed once, before it.
 * It gives each variable's last value, and each scanned value stacked along a new first axis.
 */
export function loop({ firstCondition, nextCondition, carried, scanned }: Loop): { last: Value[]; stacks: Value[] } {
  const parameters = carried.map(({ parameter }) => parameter);
  const results = [nextCondition, ...carried.map(({ next }) => next), ...scanned];
  const inside = new Set(parameters);
  const nodes: Node[] = [];
  for (const node of nodesFor(results)) {
    const isRandom = node.op.startsWith('Random');
    if (!isRandom && !node.inputs.some((input) => input && inside.has(input))) continue;
    nodes.push(node);
    for (const output of node.outputs) inside.add(output);
  }
  const read = new Set([...nodes.flatMap(({ inputs }) => inputs), ...results]);
  const captured = [...read].filter((value): value is Value => !!value && !inside.has(value) && !isConstant(value));

  const body: Node['body'] = {
    captures: captured.length,
    write(graph, outer) {
      // Lengths may differ between iterations, so none that is free is named.
      const unnamed = ({ shape }: Value) => shape.map((dim) => (typeof dim === 'number' ? dim : ''));
      graph.input(graph.newName('iteration'), [], 'int64');
      graph.input(graph.newName('condition'), [], 'bool');
      const names = new Map(captured.map((value, at) => [value, outer[at] as string]));
      for (const each of parameters) names.set(each, graph.input(graph.newName('carried'), unnamed(each), each.type));
      const nameOf = writeNodes(graph, nodes, names);
      for (const each of results) graph.output(graph.newName('result'), nameOf(each), unnamed(each), each.type);
    },
  };
  const iterations = unknown();
  const inputs = [undefined, firstCondition, ...carried.map(({ start }) => start), ...captured];
  const stacks = scanned.map(({ type, shape }) => ({ type, shape: [iterations, ...shape] }));
  const outputs = addNode({ op: 'Loop', inputs, attributes: {}, body }, [...parameters, ...stacks]);
  return { last: outputs.slice(0, carried.length), stacks: outputs.slice(carried.length) };
}
