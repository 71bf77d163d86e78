// Finds layer norm and RMS norm where an exporter has spelt them out.
import { numbersOf } from '@inferloom/graph/constants';
import type { Graph, Node } from '@inferloom/graph/graph';
import { producersOf } from '@inferloom/graph/nodes';
import { replaceNodes } from '@inferloom/graph/passes/replace-nodes';

/** Makes x / sqrt(mean(x²) + ε) one `Normalise` node, which also `centres` if x is y − mean(y) along the same axis. */
export function fuseNormalisation(graph: Graph): Graph {
  const producers = producersOf(graph);
  const listIn = (name = ''): number[] | undefined => numbersOf(graph.constants.get(name));
  const scalarIn = (name = ''): number | undefined =>
    graph.constants.get(name)?.shape.every((length) => length === 1) ? listIn(name)?.[0] : undefined;
  function inputsOf(op: string, name = ''): string[] {
    const node = producers.get(name);
    return node?.op === op ? node.inputs : [];
  }

  /** What this is the mean of, along one axis that it keeps. */
  function meanIn(name = ''): { of: string; axis: number } | undefined {
    const [of, listed] = inputsOf('ReduceMean', name);
    const { axes = listIn(listed), keepdims } = producers.get(name)?.attributes ?? {};
    const fits = of && keepdims !== 0 && Array.isArray(axes) && axes.length === 1;
    return fits ? { of, axis: axes[0] as number } : undefined;
  }

  function squaredIn(name?: string): string | undefined {
    const [[base, exponent], [a, b]] = [inputsOf('Pow', name), inputsOf('Mul', name)];
    return scalarIn(exponent) === 2 ? base : a === b ? a : undefined;
  }

  /** The dividend and the divisor, also of a product with a reciprocal. */
  function quotientIn({ op, inputs }: Node): (string | undefined)[] {
    if (op !== 'Mul') return op === 'Div' ? inputs : [];
    const [one, divisor] = inputsOf('Div', inputs[1]);
    return [inputs[0], scalarIn(one) === 1 ? divisor : inputsOf('Reciprocal', inputs[1])[0]];
  }

  return replaceNodes(graph, (node) => {
    const [x, divisor] = quotientIn(node);
    const [variance, added] = inputsOf('Add', inputsOf('Sqrt', divisor)[0]);
    const [mean, epsilon] = [meanIn(variance), scalarIn(added)];
    const squared = squaredIn(mean?.of);
    if (!x || !mean || !squared || epsilon === undefined) return node;
    const [y, centre] = inputsOf('Sub', x);
    // Some exporters subtract the mean twice: once for the variance, and once for the result.
    const isSame = squared === x || (y !== undefined && String(inputsOf('Sub', squared)) === String([y, centre]));
    if (!isSame) return node;
    const centres = y !== undefined && meanIn(centre)?.of === y && meanIn(centre)?.axis === mean.axis;
    const attributes = { axis: mean.axis, centres: Number(centres), epsilon: { float: epsilon } };
    return { op: 'Normalise', inputs: [centres ? y : x], outputs: node.outputs, attributes };
  });
}
