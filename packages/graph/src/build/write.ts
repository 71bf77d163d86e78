import type { Port } from '@inferloom/core';
import { GraphBuilder } from '../builder';
import type { GraphModel } from '../model';
import { type Dim, isKnown } from '../ops/dims';
import { fromNumbers } from '../tensor/convert';
import { isConstant, type Node, nodesFor, type Value } from './value';

/** An input or output of the model. */
export interface Named extends Pick<Port, 'name' | 'aliases' | 'layout'> {
  value: Value;
}

/** Collects the nodes that the outputs need into a model. */
export function buildModel(inputs: Named[], outputs: Named[]): GraphModel {
  const graph = new GraphBuilder([...inputs, ...outputs].map(({ name }) => name));
  const dimensions = dimensionNamer();
  const names = new Map(inputs.map(({ name, value }) => [value, graph.input(name, dimensions(value), value.type)]));
  const nameOf = writeNodes(graph, nodesFor(outputs.map(({ value }) => value)), names);
  for (const { name, value } of outputs) graph.output(name, nameOf(value), dimensions(value), value.type);
  const model = graph.finish();
  return { ...model, inputs: labelled(model.inputs, inputs), outputs: labelled(model.outputs, outputs) };
}

/** Adds what a graph has no place for. */
function labelled(ports: Port[], all: Named[]): Port[] {
  return ports.map((port, index) => {
    const { aliases, layout } = all[index] as Named;
    return { ...port, ...(aliases && { aliases }), ...(layout && { layout }) };
  });
}

/** `names` has the values that are in the graph already. The result gives the name of any value. */
export function writeNodes(graph: GraphBuilder, nodes: Node[], names: Map<Value, string>): (value: Value) => string {
  function nameOf(value: Value): string {
    if (!names.has(value) && isConstant(value))
      names.set(value, graph.constant(fromNumbers(value.type, value.data), value.shape, value.type));
    return names.get(value) ?? '';
  }

  for (const { op, inputs, attributes, outputs: results, body } of nodes) {
    const operands = inputs.map((input) => (input ? nameOf(input) : ''));
    const subgraph =
      body && graph.subgraph((inner) => body.write(inner, operands.splice(inputs.length - body.captures)));
    const all = subgraph ? { ...attributes, body: { graph: subgraph } } : attributes;
    const written = graph.opWithOutputs(op, operands, all, results.length);
    for (const [index, result] of results.entries()) names.set(result, written[index] as string);
  }
  return nameOf;
}

/** Numbers the free lengths, so that a model always gives the same graph. Equal names are how a batch is recognised. */
function dimensionNamer(): (value: Value) => Dim[] {
  const names = new Map<Dim, string>();
  return ({ shape }) =>
    shape.map((dim) => {
      if (!isKnown(dim) && !names.has(dim)) names.set(dim, `free${names.size}`);
      return names.get(dim) ?? dim;
    });
}
