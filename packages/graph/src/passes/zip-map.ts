import type { Graph, Node, ValueInfo } from '../graph';
import { attributesOf, localName, namesOf } from '../nodes';

/** An opset with Identity, for a graph that imports only classical operators. */
const SOME_OPSET = 9;

/** The classes of each output that a ZipMap makes. */
export function zipMapClasses({ nodes, outputs }: Graph): Map<string, string[]> {
  const names = new Set(namesOf(outputs));
  const zipMaps = nodes.filter((node) => localName(node) === 'ZipMap' && names.has(node.outputs[0] ?? ''));
  return new Map(zipMaps.map((node) => [node.outputs[0] as string, classesOf(node)]));
}

function classesOf(zipMap: Node): string[] {
  const { classlabels_strings: names } = attributesOf(zipMap);
  const { classlabels_int64s: numbers } = zipMap.attributes;
  const exact = typeof numbers === 'object' && 'bigints' in numbers ? numbers.bigints : numbers;
  const classes = Array.isArray(names) && names.length > 0 ? names : exact;
  return Array.isArray(classes) ? classes.map(String) : [];
}

/**
 * Exports of scikit-learn, XGBoost and LightGBM end in ZipMap, which makes a map from class to probability of each
 * row. Maps cannot be fetched, so the output becomes the tensor [N, classes].
 */
export function replaceZipMaps(graph: Graph): Graph {
  const classes = zipMapClasses(graph);
  if (classes.size === 0) return graph;
  const batch = graph.inputs[0]?.shape?.[0] ?? null;
  const outputs = graph.outputs.map((output): ValueInfo => {
    const count = classes.get(output.name)?.length;
    return count === undefined ? output : { name: output.name, type: 'float32', shape: [batch, count] };
  });
  const nodes = graph.nodes.map((node) =>
    classes.has(node.outputs[0] ?? '')
      ? { op: 'Identity', inputs: node.inputs, outputs: node.outputs, attributes: {} }
      : node,
  );
  const declared = graph.declared.filter(({ name }) => !classes.has(name));
  return { ...graph, nodes, outputs, declared, opset: graph.opset || SOME_OPSET };
}
