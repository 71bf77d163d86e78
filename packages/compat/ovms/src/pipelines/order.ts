import { type KeyPath, suggest } from '@inferloom/core';
import { MAX_STEPS } from '@inferloom/core/plan/planner';
import type { Context } from '../context';
import type { Links, NodeEntry, PipelineEntry } from '../schema';

export const ENTRY = 'request';
const EXIT = 'response';

export interface Link {
  /** The input that it feeds. */
  target: string;
  node: string;
  alias: string;
  at: KeyPath;
}

export interface PlacedNode {
  node: NodeEntry;
  links: Link[];
  at: KeyPath;
}

export function readLinks(links: Links, at: KeyPath): Link[] {
  return links.flatMap((link, index) =>
    Object.entries(link).map(([target, { node_name: node, data_item: alias }]) => ({
      target,
      node,
      alias,
      at: [...at, index, target],
    })),
  );
}

/** A pipeline's nodes, each after those that it reads. */
export function orderNodes(pipeline: PipelineEntry, at: KeyPath, context: Context): PlacedNode[] {
  if (pipeline.nodes.length > MAX_STEPS) {
    throw context.fault([...at, 'nodes'], `There are more than ${MAX_STEPS} nodes.`, 'Split the pipeline.');
  }
  const nodes = new Map<string, PlacedNode>();
  for (const [index, node] of pipeline.nodes.entries()) {
    const path = [...at, 'nodes', index];
    if (nodes.has(node.name) || [ENTRY, EXIT].includes(node.name)) {
      throw context.fault([...path, 'name'], `The pipeline has a node "${node.name}" already.`, 'Rename this one.');
    }
    nodes.set(node.name, { node, links: readLinks(node.inputs, [...path, 'inputs']), at: path });
  }

  const ordered = new Set<PlacedNode>();
  const visit = ({ node: name, at: path }: Link, readers: string[]): void => {
    const placed = nodes.get(name);
    if (name === ENTRY || (placed && ordered.has(placed))) return;
    if (!placed) {
      const reason = `"${readers.at(-1)}" reads from "${name}", and there is no such node.`;
      throw context.fault([...path, 'node_name'], reason, suggest(name, [ENTRY, ...nodes.keys()], 'nodes'));
    }
    if (readers.includes(name)) {
      const cycle = [...readers.slice(readers.indexOf(name)), name].join(' ← ');
      throw context.fault(path, `There is a cycle: ${cycle}.`, 'A node cannot wait for itself: remove one link.');
    }
    for (const link of placed.links) visit(link, [...readers, name]);
    ordered.add(placed);
  };
  for (const link of readLinks(pipeline.outputs, [...at, 'outputs'])) visit(link, [EXIT]);

  const unused = [...nodes.values()].find((placed) => !ordered.has(placed));
  if (!unused) return [...ordered];
  const reason = `Nothing of the node "${unused.node.name}" reaches the response.`;
  throw context.fault([...unused.at, 'name'], reason, 'Link one of its outputs, or remove it.');
}
