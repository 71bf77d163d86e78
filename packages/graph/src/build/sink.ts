import { inverse, transpose } from './move';
import { reshapeTo } from './reshape';
import { isSymmetric, ruleFor, sinkIntoDense } from './sink-rules';
import { addNode, type Node, nodesFor, type Value } from './value';
import type { Named } from './write';

const permOf = (value: Value | undefined): number[] | undefined =>
  value?.node?.op === 'Transpose' ? (value.node.attributes.perm as number[]) : undefined;

/** Gives each value that `rewrite` changes, and all that follow from it, a new node. */
function rewritten(outputs: Named[], made: Map<Value, Value>, rewrite: (node: Node) => Value | undefined): Named[] {
  for (const old of nodesFor(outputs.map(({ value }) => value))) {
    const node = { ...old, inputs: old.inputs.map((input) => input && (made.get(input) ?? input)) };
    const better = rewrite(node);
    const results = better ? [better] : addNode(node, node.outputs);
    for (const [index, result] of results.entries()) {
      const before = old.outputs[index] as Value;
      // A free length keeps its identity, by which a batch is recognised.
      if (better?.node && !node.inputs.includes(better)) better.shape = before.shape;
      made.set(before, result);
    }
  }
  return outputs.map((output) => ({ ...output, value: made.get(output.value) ?? output.value }));
}

/** An image that is scaled or padded before its first convolution is transposed before that too. */
function transposeInputsFirst(outputs: Named[]): Map<Value, Value> {
  const wanted = new Map<Value, number[]>();
  for (const { op, inputs, outputs: results } of nodesFor(outputs.map(({ value }) => value)).reverse()) {
    const result = results[0] as Value;
    const perm = permOf(result) ?? (ruleFor(op) ? wanted.get(result) : undefined);
    if (String(perm) === '0,3,1,2')
      for (const input of inputs) if (input?.shape.length === 4) wanted.set(input, perm as number[]);
  }
  const fed = [...wanted].filter(([value]) => !value.node && !value.data);
  const thereAndBack = (value: Value, perm: number[]): Value[] =>
    addNode({ op: 'Transpose', inputs: [transpose(value, perm)], attributes: { perm: inverse(perm) } }, [value]);
  return new Map(fed.map(([value, perm]) => [value, thereAndBack(value, perm)[0] as Value]));
}

function sink(node: Node): Value | undefined {
  const { op, inputs, attributes } = node;
  const first = inputs[0] as Value;
  if (op === 'Transpose') return transpose(first, attributes.perm as number[]);
  const perm = isSymmetric(op) ? inputs.map(permOf).find(Boolean) : permOf(first);
  return (perm && ruleFor(op)?.(node, perm)) ?? sinkIntoDense(node);
}

/** A transpose that moves only axes of length 1 is a reshape, and two reshapes are one. */
function simplifyReshapes({ op, inputs, outputs }: Node): Value | undefined {
  const [result, given] = [outputs[0], inputs[0]] as [Value, Value];
  const moved = permOf(result)?.filter((axis) => given.shape[axis] !== 1);
  const isReshape = op === 'Reshape' || moved?.every((axis, at) => axis > (moved[at - 1] ?? -1));
  const x = given?.node?.op === 'Reshape' ? (given.node.inputs[0] as Value) : given;
  // One that only an input goes through stays, since it tells an engine the input's layout.
  if (!isReshape || result.data || (moved && !given.node)) return undefined;
  return result.shape.includes(0) ? undefined : reshapeTo(x, result.shape);
}

/**
 * Moves each transpose down past the nodes that work in any order of axes, until it meets one that undoes it.
 * A channels-last network then runs as NCHW from its input to its dense layers or outputs.
 */
export function sinkTransposes(outputs: Named[]): Named[] {
  return rewritten(rewritten(outputs, transposeInputsFirst(outputs), sink), new Map(), simplifyReshapes);
}
