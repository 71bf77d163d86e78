import type { Graph } from '../graph';
import { readsIn } from '../nodes';

/** Removes the inputs that nothing reads, which tools that rewrite a model leave behind. One that reads none keeps all. */
export function removeUnreadInputs(graph: Graph): Graph {
  const read = new Set(readsIn(graph));
  const inputs = graph.inputs.filter(({ name }) => read.has(name));
  return inputs.length === 0 || inputs.length === graph.inputs.length ? graph : { ...graph, inputs };
}
