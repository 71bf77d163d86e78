import { ARRAY_OF, type ElementType } from '@inferloom/core';
import { GraphBuilder } from '../builder';
import { constantOf, type Numbers } from '../constants';
import type { Attribute, Dimension } from '../graph';
import type { GraphModel } from '../model';
import { type Dim, type Free, isKnown, isSame } from './dims';
import { type Attributes, type Constant, isConstant, type Node, nodesFor, type Value } from './value';

export interface Named {
  name: string;
  value: Value;
}

/** Writes what the outputs need, and nothing else. */
export function buildModel(inputs: Named[], outputs: Named[]): GraphModel {
  const graph = new GraphBuilder([...inputs, ...outputs].map(({ name }) => name));
  const dimensions = dimensionNamer();
  const names = new Map(inputs.map(({ name, value }) => [value, graph.input(name, dimensions(value), value.type)]));
  const nameOf = writeNodes(graph, nodesFor(outputs.map(({ value }) => value)), names);
  for (const { name, value } of outputs) graph.output(name, nameOf(value), dimensions(value), value.type);
  return graph.finish();
}

/** `names` has the values that are in the graph already. The result gives the name of any value. */
export function writeNodes(graph: GraphBuilder, nodes: Node[], names: Map<Value, string>): (value: Value) => string {
  function nameOf(value: Value): string {
    if (!names.has(value) && isConstant(value))
      names.set(value, graph.constant(typedElements(value), value.shape, value.type));
    return names.get(value) ?? '';
  }

  for (const { op, inputs: operands, attributes, outputs: results } of nodes) {
    const operandNames = operands.map((operand) => (operand ? nameOf(operand) : ''));
    const entries = Object.entries(attributes).map(([name, value]) => [name, attributeOf(graph, value, operandNames)]);
    const written = graph.opWithOutputs(op, operandNames, Object.fromEntries(entries), results.length);
    for (const [index, result] of results.entries()) names.set(result, written[index] as string);
  }
  return nameOf;
}

/** A body takes the values that it captures off the end of `operands`. */
function attributeOf(graph: GraphBuilder, value: Attributes[string], operands: string[]): Attribute {
  if (value instanceof Float64Array) return { tensor: constantOf('float64', [value.length], value) };
  if (value instanceof Uint8Array) return { tensor: constantOf('uint8', [value.length], value) };
  if (typeof value !== 'object' || !('write' in value)) return value;
  return { graph: graph.subgraph((body) => value.write(body, operands.splice(operands.length - value.captures))) };
}

/** Lengths that are sure to be equal get the same name, which is how a batch is recognised. */
function dimensionNamer(): (value: Value) => Dimension[] {
  const seen = new Map<symbol | undefined, { dim: Free; name: string }[]>();
  let total = 0;
  function nameOf(dim: Free): string {
    const alike = seen.get(dim.unknowns[0]) ?? [];
    const entry = alike.find((each) => isSame(each.dim, dim)) ?? { dim, name: `free${total++}` };
    seen.set(dim.unknowns[0], alike.includes(entry) ? alike : [...alike, entry]);
    return entry.name;
  }
  return ({ shape }) => shape.map((dim: Dim) => (isKnown(dim) ? dim : nameOf(dim)));
}

function typedElements({ type, elements }: Constant): Numbers {
  if (type === 'int64' || type === 'uint64') {
    const most = 2n ** (type === 'int64' ? 63n : 64n) - 1n;
    const wholes = Array.from(elements, (number) =>
      number >= most ? most : BigInt(Math.trunc(Math.max(number, -(2 ** 63))) || 0),
    );
    return ARRAY_OF[type].from(wholes);
  }
  const Numbers = ARRAY_OF[type as Exclude<ElementType, 'int64' | 'uint64' | 'string'>];
  return elements instanceof Numbers ? elements : new Numbers(elements);
}
