import type { Attribute, Constant, Node, Subgraph } from './graph';

export type AttributeValue = number | number[] | string | string[] | Constant | Subgraph | undefined;

function unwrap(attribute: Attribute): AttributeValue {
  if (typeof attribute !== 'object' || Array.isArray(attribute)) return attribute;
  if ('bigint' in attribute) return Number(attribute.bigint);
  if ('bigints' in attribute) return attribute.bigints.map(Number);
  return 'opaque' in attribute ? undefined : Object.values(attribute)[0];
}

/** A node's attributes without their wrappers, so that integers and floats are both numbers. The caller names their types. */
export function attributesOf<Values = Record<string, AttributeValue>>({
  attributes,
}: Pick<Node, 'attributes'>): Partial<Values> {
  const entries = Object.entries(attributes).map(([name, attribute]) => [name, unwrap(attribute)]);
  return Object.fromEntries(entries);
}

/** The operator's name without its domain. */
export const localName = ({ op, domain }: Node): string => (domain ? op.slice(domain.length + 1) : op);

export const subgraphIn = (attribute: Attribute | undefined): Subgraph | undefined =>
  typeof attribute === 'object' && 'graph' in attribute ? attribute.graph : undefined;

export const subgraphsOf = ({ attributes }: Node): Subgraph[] =>
  Object.values(attributes).flatMap((attribute) => subgraphIn(attribute) ?? []);

/** Whether any node passes the test, in subgraphs too. */
export const hasNode = ({ nodes }: Subgraph, test: (node: Node) => boolean): boolean =>
  nodes.some((node) => test(node) || subgraphsOf(node).some((subgraph) => hasNode(subgraph, test)));

export const namesOf = (values: { name: string }[]): string[] => values.map(({ name }) => name);

/** The values that a node reads, with those that its subgraphs read. */
export const readsOf = (node: Node): string[] => [...node.inputs, ...subgraphsOf(node).flatMap(readsIn)];

/** The values that a graph's nodes read, and its outputs. */
export const readsIn = ({ nodes, outputs }: Subgraph): string[] => [...nodes.flatMap(readsOf), ...namesOf(outputs)];

/** The node that computes each value. */
export const producersOf = ({ nodes }: Subgraph): Map<string, Node> =>
  new Map(nodes.flatMap((node) => node.outputs.filter(Boolean).map((name) => [name, node])));

/** For each value that is read once, and is no output of the graph: the node that reads it. */
export function soleReadersOf({ nodes, outputs }: Subgraph): Map<string, Node | undefined> {
  const readers = new Map<string, Node | undefined>(outputs.map(({ name }) => [name, undefined]));
  for (const node of nodes) for (const name of readsOf(node)) readers.set(name, readers.has(name) ? undefined : node);
  return readers;
}
