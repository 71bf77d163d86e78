import { addNodeFacts, initialFacts, type ValueFacts } from '../analyses/value-facts';
import { GraphBuilder } from '../builder';
import { numbersOf } from '../constants';
import { ONNX_TYPES } from '../element-types';
import type { Graph, Node, Subgraph } from '../graph';
import { hasNode, subgraphIn } from '../nodes';
import { valuesIn, withNodesOf } from './replace-nodes';

/** The first in which Equal, And and Add broadcast. */
const LEAST_OPSET = 7;
/** The least number, and −1. Narrower integers are divided as int32, and do not overflow. */
const OVERFLOWING = {
  int32: [Int32Array.of(-(2 ** 31)), Int32Array.of(-1)],
  int64: [BigInt64Array.of(-(2n ** 63n)), BigInt64Array.of(-1n)],
} as const;

const isDivision = ({ op }: Node): boolean => op === 'Div' || op === 'Mod';

/**
 * ONNX Runtime divides the least integer by −1 as it is, which is SIGFPE on x86 and a trap in WASM. This makes the
 * divisor 1 for just that pair, so the quotient wraps round and the remainder is 0, as in NumPy. It leaves alone a graph
 * whose inputs' values cannot reach such a division.
 */
export function withSafeDivision(graph: Graph): Graph {
  if (graph.opset < LEAST_OPSET || !hasNode(graph, isDivision)) return graph;
  const root = new GraphBuilder(valuesIn(graph));
  let isChanged = false;

  function visit<Given extends Subgraph>(given: Given, outer?: ValueFacts): Given {
    const facts = initialFacts(given, outer);
    const written = root.subgraph((builder) => {
      for (const original of given.nodes) {
        const node = mapSubgraphs(original, (subgraph) => visit(subgraph, facts));
        addNodeFacts(node, facts);
        const [output = '', divisor = ''] = [node.outputs[0], node.inputs[1]];
        const type = facts.types.get(output);
        const isAtRisk =
          isDivision(node) &&
          (type === 'int32' || type === 'int64') &&
          facts.fed.has(output) &&
          numbersOf(graph.constants.get(divisor))?.includes(-1) !== false;
        isChanged ||= isAtRisk;
        builder.addNode(isAtRisk ? guarded(node, type, builder) : node);
      }
    });
    return withNodesOf(given, written);
  }

  const safe = visit(graph);
  return isChanged ? safe : graph;
}

function mapSubgraphs(node: Node, change: (subgraph: Subgraph) => Subgraph): Node {
  const entries = Object.entries(node.attributes).map(([name, attribute]) => {
    const subgraph = subgraphIn(attribute);
    return [name, subgraph ? { graph: change(subgraph) } : attribute];
  });
  return { ...node, attributes: Object.fromEntries(entries) };
}

function guarded(division: Node, type: keyof typeof OVERFLOWING, builder: GraphBuilder): Node {
  const [dividend = '', divisor = ''] = division.inputs;
  const [least = '', minusOne = ''] = OVERFLOWING[type].map((number) => builder.constant(number, [], type));
  const overflows = builder.op('And', [
    builder.op('Equal', [dividend, least]),
    builder.op('Equal', [divisor, minusOne]),
  ]);
  const one = builder.op('Cast', [overflows], { to: ONNX_TYPES[type] });
  return { ...division, inputs: [dividend, builder.op('Add', [divisor, builder.op('Add', [one, one])])] };
}
