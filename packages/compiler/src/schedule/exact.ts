// Layers multiply by a divisor's reciprocal, and merge sums and products. That moves a result by its last bit, which
// an operator with steps turns into a whole step: 41 × (1 / 41) is below 1, and its floor is 0.
import { dataTypeOf } from '@inferloom/graph/element-types';
import type { Graph, Node } from '@inferloom/graph/graph';
import { producersOf } from '@inferloom/graph/nodes';
import type { Operators } from '@inferloom/graph/ops/operator';

const STEPS = /^(Floor|Ceil|Round|Sign|Mod|Equal|(Less|Greater)(OrEqual)?)$/;
const ARITHMETIC = /^(Add|Sub|Mul|Div|Sum|ReduceMean)$/;
/** Like the operators that rearrange, these round nothing. */
const LOSSLESS = /^(Cast|Identity|Relu|Clip|Min|Max|Abs|Neg)$/;
/** Further back lie a network's residual sums, whose last bits differ between engines anyway. */
const MOST_ARITHMETIC = 4;

const hasSteps = ({ op, attributes }: Node): boolean =>
  op === 'Cast' ? /int|bool/.test(String(dataTypeOf(attributes.to as number))) : STEPS.test(op);

/** Marks the arithmetic that leads to such an operator as `exact`, so that reference operators run it just as written. */
export function markExact(graph: Graph, operators: Operators): Graph {
  const producers = producersOf(graph);
  /** For each node that leads to one: how many more sums and products before it count. */
  const reach = new Map<Node, number>();
  const nodes = graph.nodes.toReversed().map((node) => {
    const { op, inputs, attributes } = node;
    const [own, isArithmetic] = [reach.get(node) ?? 0, ARITHMETIC.test(op)];
    const isLossless = LOSSLESS.test(op) || operators[op]?.moves;
    const left = hasSteps(node) ? MOST_ARITHMETIC : isArithmetic ? own - 1 : isLossless ? own : 0;
    for (const name of left > 0 ? inputs : []) {
      const source = producers.get(name);
      if (source) reach.set(source, Math.max(left, reach.get(source) ?? 0));
    }
    return own > 0 && isArithmetic ? { ...node, attributes: { ...attributes, exact: 1 } } : node;
  });
  return { ...graph, nodes: nodes.reverse() };
}
