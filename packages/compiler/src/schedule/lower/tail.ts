// What follows the last layers, such as a detector's decoding, as expressions for the host.
import type { Constant } from '@inferloom/formats/onnx/graph';
import { type Compute, elementsOf, type HostArray, integers } from '@inferloom/graph/host/array';
import { MATHS } from '@inferloom/graph/host/maths';
import { MOVES } from '@inferloom/graph/host/moves';
import { refuse } from '../../errors';
import type { FeatureMap } from '../../program/program';
import { type HostValue, type MapValue, type Node, shapeOf, type Value } from './values';

export const HOST_OPERATORS = { ...MOVES, ...MATHS };

/** A constant that outlives the model's file. */
export const detached = (value?: Value): Value | undefined =>
  value?.kind === 'constant'
    ? { kind: 'constant', array: { shape: value.array.shape, data: value.array.data.slice() } }
    : value;

export const sketchOf = (value?: Value): Constant | undefined =>
  value?.kind === 'constant' ? value.array : value?.kind === 'host' ? value.sketch : undefined;

export function hostValue({ op, inputs }: Node, compute: Compute): HostValue {
  const earlier = inputs.find((input) => input?.kind === 'host' && !input.sketch) as HostValue | undefined;
  const moves = op === 'Concat' ? inputs.length : Number(Object.hasOwn(MOVES, op));
  return { kind: 'host', since: earlier?.since ?? op, inputs: inputs.map(detached), compute, moves };
}

const known = (array: HostArray): Constant => ({ shape: array.shape, data: elementsOf(array) });

/** Folds the node if its operands are known, and else leaves it for each run. */
export function lowerOnHost(node: Node): Value {
  const { op, inputs, attributes, batch } = node;
  const [first] = inputs;
  const compute = HOST_OPERATORS[op]?.(attributes, node);
  if (!compute || !first) return refuse(first?.kind === 'host' ? `${op} after this ${first.since}` : `this ${op}`);
  const fold = (): Constant => known(compute(...(inputs.map(sketchOf) as [Constant])));
  if (inputs.every((input) => !input || input.kind === 'constant')) return { kind: 'constant', array: fold() };

  let value = hostValue(node, compute);
  if (op === 'Shape' && first.kind === 'map') {
    const sketch = known(compute({ ...integers([]), shape: shapeOf(first, batch) }));
    value = { ...value, inputs: [{ ...first, isShapeOnly: true }], sketch };
  } else if (
    value.moves &&
    inputs.every((input, index) =>
      index < value.moves ? sketchOf(input) : input?.kind !== 'host' && input?.kind !== 'map',
    )
  ) {
    value.sketch = fold();
  }
  return value.sketch?.data.every(Number.isFinite) ? { kind: 'constant', array: value.sketch } : value;
}

/** The maps whose elements these values need. */
export function mapsUnder(values: Value[]): FeatureMap[] {
  const seen = new Set<Value | undefined>(values);
  // A set's iterator reaches what is added along the way.
  for (const value of seen) if (value?.kind === 'host') for (const input of value.inputs) seen.add(input);
  return [...new Set([...seen].flatMap((value) => (value?.kind === 'map' && !value.isShapeOnly ? [value.map] : [])))];
}

/** Works values out, each once. */
export function evaluator(arrayOf: (value: MapValue) => HostArray): (value: Value) => HostArray {
  const done = new Map<Value, HostArray>();
  return function evaluate(value): HostArray {
    if (value.kind === 'constant') return value.array;
    const operands = (host: HostValue) => host.inputs.map((input) => input && evaluate(input)) as [HostArray];
    const array = done.get(value) ?? (value.kind === 'map' ? arrayOf(value) : value.compute(...operands(value)));
    done.set(value, array);
    return array;
  };
}
