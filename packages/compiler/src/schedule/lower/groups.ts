import { count } from '@inferloom/graph/ops/dims';
import { contiguous } from '@inferloom/graph/tensor/move';
import { broadcast, transposed, type View } from '@inferloom/graph/tensor/view';
import { refuse } from '../../errors';
import { isChannels } from '../../program/views';
import { checkGrowth } from './growth';
import { packed } from './layers';
import { importOf } from './tensors';
import { floats, type Lowerings, type MapValue, type Node, operandOf, type Value } from './values';
import { channelsIn, inLayout, renumbered } from './views';

export const rankOf = ({ op, inputs }: Node): number =>
  operandOf(inputs[0])?.shape.length ?? refuse(`${op} of an unknown rank`);

/** Applies `lowering` to the node with this axis of its first input moved to the end. */
export function alongLast(node: Node, axis: number, lowering: (node: Node) => Value): Value {
  const rank = rankOf(node);
  if (axis === rank - 1) return lowering(node);
  const perm = count(rank)
    .with(axis, rank - 1)
    .with(-1, axis);
  const [given] = node.inputs as [Value];
  const value = (given.kind !== 'map' && axis === 1 && importOf(node.builder, given, 'nchw')) || given;
  return node.lower('Transpose', [lowering({ ...node, inputs: [node.lower('Transpose', [value], { perm })] })], {
    perm,
  });
}

/** The node's first input, if its last axis is channels. Other axes may have some too, as heads and anchors do. */
export function groupsOf({ builder, inputs: [value] }: Node): MapValue | undefined {
  return value?.kind === 'map' && value.axes.at(-1)?.every(isChannels) ? packed(builder, value) : undefined;
}

/** A dense layer on each group of channels is a grouped convolution. `matrix` is [outputs, inputs]. */
function denseOnGroups(node: Node, matrix: View): Value {
  const [value, [outputs = 0, inputs]] = [groupsOf(node), matrix.shape];
  if (!value || channelsIn(value.axes.at(-1) ?? []) !== inputs) return refuse('this matrix product');
  const group = value.map.channels / inputs;
  checkGrowth(group * outputs * inputs, outputs * inputs, 'a matrix product on so many groups');
  const filters = floats(contiguous(broadcast(matrix, [group, ...matrix.shape])), [group * outputs, inputs, 1, 1]);
  const { map } = node.lower('Conv', [inLayout(value.map), filters], { group }) as MapValue;
  return renumbered({ ...value, axes: value.axes.with(-1, [{ length: outputs, stride: 1 }]) }, map);
}

/** Whether this axis is channels alone, and another has some too. */
function isGrouped(value: Value | undefined, axis: number): boolean {
  const own = value?.kind === 'map' ? value.axes.at(axis) : undefined;
  return (
    !!own?.every(isChannels) && channelsIn(own) > 1 && channelsIn(own) < channelsIn((value as MapValue).axes.flat())
  );
}

/** As in a transformer's heads, and in YOLO's decoding, where a convolution turns distributions into distances. */
export const GROUPED: Lowerings = {
  MatMul(node) {
    const [value, matrix] = node.inputs;
    const fits = isGrouped(value, -1) && matrix?.kind === 'constant' && matrix.array.shape.length === 2;
    return fits ? denseOnGroups(node, transposed(matrix.array, [1, 0])) : undefined;
  },
  Conv(node) {
    const [value, filters, bias] = node.inputs;
    const { group = 1, strides = [], pads = [] } = node.attributes as Record<string, number[]>;
    if (!isGrouped(value, 1) || filters?.kind !== 'constant' || bias || group !== 1) return undefined;
    const [outputs = 0, inputs = 0, ...size] = filters.array.shape;
    if ([...size, ...strides].some((length) => length !== 1) || pads.some(Boolean)) return undefined;
    return alongLast(node, 1, (moved) => denseOnGroups(moved, { shape: [outputs, inputs], data: filters.array.data }));
  },
};
