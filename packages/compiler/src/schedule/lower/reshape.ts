// Reshaping a map regroups the factors of its view.

import { type Dim, isKnown, namesIn } from '@inferloom/graph/ops/dims';
import { listOf } from '@inferloom/graph/ops/operands';
import { sum } from '@inferloom/graph/tensor/reduce';
import { type Factor, isChannels, lengthOf } from '../../program/views';
import { inferOutput, referenceValue } from './reference';
import { tensorOf } from './tensors';
import { integers, type Lowering, type MapValue, type Node, operandOf, typicalShape, type Value } from './values';
import { joined, viewOf } from './views';

/**
 * Shares the factors out to the new axes by their typical lengths, or gives `undefined` if that would cut the batch, the
 * height or the width. A free batch is typically 1, so it goes to the axis whose length has a name to spare for it.
 */
function regroup(value: MapValue, shape: Dim[], typical: Dim[], open: number): Factor[][] | undefined {
  const [factors, example] = [joined(value.axes.flat()), typicalShape(value.map)];
  const namesOf = (factor: Factor): number => namesIn(lengthOf(factor, value.map.shape));
  const axes: Factor[][] = [];
  for (const [axis, dim] of shape.entries()) {
    const taken: Factor[] = [];
    let rest = Number(typical[axis]);
    let names = axis === open ? sum(factors.map(namesOf)) - sum(shape.slice(axis + 1).map(namesIn)) : namesIn(dim);
    for (let [factor] = factors; factor !== undefined; [factor] = factors) {
      const length = lengthOf(factor, example) as number;
      if (rest === 1 && !(names > 0 && length === 1)) break;
      if (isKnown(dim) && axis !== open && namesOf(factor) > 0) return undefined;
      if (rest % length === 0) taken.push(factors.shift() as Factor);
      else if (isChannels(factor) && length % rest === 0) {
        factors[0] = { length: length / rest, stride: factor.stride };
        taken.push({ length: rest, stride: (factor.stride * length) / rest });
      } else return undefined;
      names -= namesOf(factor);
      rest = Math.max(1, rest / length);
    }
    if (rest !== 1) return undefined;
    axes.push(taken);
  }
  return factors.length === 0 ? axes : undefined;
}

/** A computed shape whose free lengths are the input's own, with 0 to copy each. No run need then compute it. */
function constantPattern({ op, inputs: [value, pattern], attributes }: Node): Value | undefined {
  if (op !== 'Reshape' || pattern?.kind !== 'reference' || attributes.allowzero) return undefined;
  const own = operandOf(value)?.shape;
  const lengths = listOf(pattern.always)?.map((dim, axis) => (!isKnown(dim) && dim === own?.[axis] ? 0 : dim));
  return lengths?.every(isKnown) ? integers(lengths) : undefined;
}

/** For Reshape, Flatten, Squeeze and Unsqueeze. */
export const reshape: Lowering = (node) => {
  const { op, inputs, builder } = node;
  const [value, pattern] = inputs;
  const [always, typical] = [inferOutput(node, 'always')?.shape, inferOutput(node, 'typical')?.shape];
  const open = op === 'Reshape' ? (listOf(operandOf(pattern))?.indexOf(-1) ?? -1) : -1;
  const axes = value?.kind === 'map' && always && typical && regroup(value, always, typical, open);
  if (!axes) {
    const constant = constantPattern(node);
    return constant && node.lower('Reshape', [value, constant]);
  }
  const result = viewOf(value.map, axes, value.offset);
  const isSure = operandOf(result)?.shape.every((dim, axis) => axis === open || dim === always[axis]);
  if (isSure) return result;
  // A length that is known to be another of the map's, as when the height and width swap, is not this one.
  const isAnother = (dim: Dim, axis: number): boolean =>
    !isKnown(dim) && value.map.shape.includes(dim) && dim !== operandOf(result)?.shape[axis];
  // Nor is that of another input, if the model names the two apart and a second free length can make up the difference.
  const isNamedApart = (dim: Dim, axis: number): boolean => {
    const [wanted, own] = [dim, operandOf(result)?.shape[axis]].map((each) => builder.declared.get(each));
    return !!wanted && !!own && wanted !== own;
  };
  const unsure = always.filter((dim, axis) => (axis === open ? !isKnown(dim) : dim !== operandOf(result)?.shape[axis]));
  if (op !== 'Reshape' || always.some(isAnother) || (unsure.length > 1 && always.some(isNamedApart))) return undefined;
  // Lengths with other names were equal for a typical input. Each run checks that they are for its own.
  const [from, to] = [value, result].map((each) => ({ ...each, isShapeOnly: true }));
  builder.checks.push(tensorOf(builder, referenceValue({ ...node, op: 'CheckShape', inputs: [from, pattern, to] })));
  return result;
};
