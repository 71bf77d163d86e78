// The compiler has no strings. A model that only looks text up as it comes in or goes out, as a classifier does its
// label, is compiled with integers there, and the lookups are done around it.
import { mapValues, type Port, type Tensor } from '@inferloom/core';
import type { Node, ValueInfo } from '@inferloom/graph/graph';
import type { GraphModel } from '@inferloom/graph/model';
import { producersOf, readsOf, soleReadersOf } from '@inferloom/graph/nodes';
import type { ThreadedSession } from '../opened';

interface Lookup {
  node: Node;
  apply(tensor: Tensor): Tensor;
}

/** The table of a LabelEncoder from strings to integers, or from integers to strings. */
function lookupOf(node: Node | undefined, isInput: boolean): Lookup | undefined {
  if (node?.op !== 'ai.onnx.ml.LabelEncoder' || node.attributes.default_tensor) return undefined;
  const { keys_strings, values_int64s, keys_int64s, values_strings } = node.attributes;
  const { default_int64 = -1, default_string = '_Unused' } = node.attributes;
  const [listed, codes] = isInput ? [keys_strings, values_int64s] : [values_strings, keys_int64s];
  const texts = typeof listed === 'object' && 'strings' in listed ? listed.strings : undefined;
  if (!Array.isArray(codes) || texts?.length !== codes.length) return undefined;
  if (typeof default_int64 !== 'number' || typeof default_string !== 'string') return undefined;
  if (isInput) {
    const table = new Map(texts.map((text, i) => [text, codes[i]]));
    const codeOf = (text: string): bigint => BigInt(table.get(text) ?? default_int64);
    return {
      node,
      apply: ({ shape, data }) => ({ type: 'int64', shape, data: BigInt64Array.from(data as string[], codeOf) }),
    };
  }
  const table = new Map(codes.map((code, i) => [code, texts[i]]));
  const textOf = (code: bigint): string => table.get(Number(code)) ?? default_string;
  return {
    node,
    apply: ({ shape, data }) => ({ type: 'string', shape, data: Array.from(data as BigInt64Array, textOf) }),
  };
}

/** The model with int64 for each string port, and their lookups by name. It is unchanged if it uses text otherwise. */
export function withoutTexts(model: GraphModel): { coded: GraphModel; lookups: Map<string, Lookup> } {
  const { graph, inputs, outputs } = model;
  const [readers, producers] = [soleReadersOf(graph), producersOf(graph)];
  const read = new Set(graph.nodes.flatMap(readsOf));
  const lookups = new Map<string, Lookup>();
  for (const port of [...inputs, ...outputs].filter(({ type }) => type === 'string')) {
    const { name } = port;
    const lookup = inputs.includes(port)
      ? lookupOf(readers.get(name), true)
      : lookupOf(read.has(name) ? undefined : producers.get(name), false);
    if (!lookup) return { coded: model, lookups: new Map() };
    lookups.set(name, lookup);
  }
  const encoders = new Set([...lookups.values()].map(({ node }) => node));
  const nodes = graph.nodes.map((node) =>
    encoders.has(node) ? { op: 'Identity', inputs: node.inputs, outputs: node.outputs, attributes: {} } : node,
  );
  const retyped = <T extends Port | ValueInfo>(values: T[]): T[] =>
    values.map((value) => (lookups.has(value.name) ? { ...value, type: 'int64' } : value));
  const coded = { ...graph, nodes, inputs: retyped(graph.inputs), outputs: retyped(graph.outputs) };
  return { coded: { ...model, graph: coded, inputs: retyped(inputs), outputs: retyped(outputs) }, lookups };
}

export async function compileAroundTexts(
  model: GraphModel,
  compile: (model: GraphModel) => Promise<ThreadedSession>,
): Promise<ThreadedSession> {
  const { coded, lookups } = withoutTexts(model);
  // The artifact is not kept, since it would load without the lookups.
  const { artifact: _, ...session } = await compile(coded);
  const lookUp = (tensors: Record<string, Tensor>): Record<string, Tensor> =>
    mapValues(tensors, (tensor, name) => lookups.get(name)?.apply(tensor) ?? tensor);
  const { inputs, outputs } = model;
  return {
    ...session,
    inputs,
    outputs,
    run: async (feeds, ...rest) => lookUp(await session.run(lookUp(feeds), ...rest)),
  };
}
