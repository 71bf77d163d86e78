// Products of two maps, which see each map as tokens whose channels are split into heads.

import { isKnown } from '@inferloom/graph/ops/dims';
import type { FeatureMap } from '../../program/buffers';
import type { Heads } from '../../program/kernels';
import { BATCH, type Channels, type Factor, HEIGHT, isChannels, WIDTH } from '../../program/views';
import { addLayer, packed } from './layers';
import { importOf } from './tensors';
import { integers, type Lowering, type MapValue, type Node, operandOf, type Value } from './values';
import { isAlike, viewOf } from './views';

/** An operand as [...leading, tokens, depth]. */
export interface Operand extends Heads {
  map: FeatureMap;
  count: number;
  /** The axes before the last two. They hold the batch and the heads, with the heads as if they were all the channels. */
  leading: Factor[][];
}

export function swapLast({ lower }: Node, value: Value | undefined): Value {
  const order = [...(operandOf(value)?.shape ?? []).keys()];
  return lower('Transpose', [value], { perm: [...order.slice(0, -2), ...order.slice(-2).reverse()] });
}

function headsIn({ map, axes, offset }: MapValue): Operand | undefined {
  const [tokens, [depth = { length: 1, stride: 1 }, ...more] = []] = axes.slice(-2);
  const leading = axes.slice(0, -2);
  const [heads = { length: 1, stride: 0 }, ...others] = leading.flat().filter((each) => each !== BATCH) as Channels[];
  const fits = isChannels(depth) && depth.stride === 1 && isChannels(heads) && more.length + others.length === 0;
  if (!fits || !isAlike(tokens, viewOf(map, [[HEIGHT, WIDTH]]).axes[0]) || leading.flat().indexOf(BATCH) > 0)
    return undefined;
  const own = leading.map((factors) => factors.map((each) => (each === BATCH ? each : { ...heads, stride: 1 })));
  return { map, offset, stride: heads.stride, depth: depth.length, count: heads.length, leading: own };
}

const asMap = ({ builder }: Node, value: Value): Operand | undefined =>
  value.kind === 'map' ? (headsIn(value) ?? headsIn(packed(builder, value))) : undefined;

/** A tensor is imported with its heads side by side in each token. `heads` is their number if they lie along its batch. */
export function operandFrom(node: Node, value: Value, heads = 1): Operand | undefined {
  const { builder, lower } = node;
  const [found, shape] = [asMap(node, value), operandOf(value)?.shape ?? []];
  const [count, depth] = [shape.length === 4 ? shape[1] : heads, shape.at(-1)];
  if (found || shape.length < 3 || shape.length > 4 || !isKnown(count) || !isKnown(depth)) return found;
  const apart = shape.length === 4 ? value : splitHeads(node, value, count);
  const tokens = lower('Reshape', [
    lower('Transpose', [apart], { perm: [0, 2, 1, 3] }),
    integers([0, 0, count * depth]),
  ]);
  const map = importOf(builder, tokens, 'nhwc')?.map;
  const own: Factor = { length: count, stride: depth };
  const leading = shape.length === 4 ? [[BATCH], [own]] : [[BATCH, own]];
  return map && headsIn(viewOf(map, [...leading, [HEIGHT], [{ length: depth, stride: 1 }]]));
}

/** For three axes, of which the first is each item's heads in turn. */
export const splitHeads = ({ lower }: Node, value: Value | undefined, heads: number): Value =>
  lower('Reshape', [lower('Unsqueeze', [value, integers([0])]), integers([-1, heads, 0, 0])]);

/** The leading axes of a product, in which one operand's batch may be 1. */
export function leadingOf(a: Factor[][], b: Factor[][]): Factor[][] | undefined {
  const [longer, shorter] = a.flat().includes(BATCH) ? [a, b] : [b, a];
  const unbatched = longer.map((factors) => (factors.length === 1 && factors[0] === BATCH ? [] : factors));
  return isAlike(shorter, longer) || isAlike(shorter, unbatched) ? longer : undefined;
}

/** Both operands as [...leading, tokens, depth], of which one may say how many heads lie along the other's batch. */
export function operandsFrom(node: Node, ...values: [Value, Value]): (Operand | undefined)[] {
  const heads = values.map((each) => asMap(node, each)?.count).find(Boolean);
  return values.map((each) => operandFrom(node, each, heads));
}

export const headsOf = ({ offset, stride, depth }: Operand): Heads => ({ offset, stride, depth });

/** The result of a layer that writes `width` channels for each head. */
export function headsView(map: FeatureMap, leading: Factor[][], width: number): MapValue {
  const own = leading.map((factors) => factors.map((each) => (isChannels(each) ? { ...each, stride: width } : each)));
  return viewOf(map, [...own, [HEIGHT, WIDTH], [{ length: width, stride: 1 }]]);
}

/** The product of two computed tensors, if the second's matrices have a known size. */
export const productOfMaps: Lowering = (node) => {
  const [a, b] = node.inputs;
  const [depth, outputs] = operandOf(b)?.shape.slice(-2) ?? [];
  if (!a || !b || b.kind === 'constant' || !isKnown(depth) || !isKnown(outputs)) return undefined;
  const swapped = swapLast(node, b);
  const isTransposed = !asMap(node, b) && !!asMap(node, swapped);
  const [rows, matrix] = operandsFrom(node, a, isTransposed ? swapped : b);
  const leading = rows?.depth === depth && matrix && leadingOf(rows.leading, matrix.leading);
  if (!leading) return undefined;
  const settings = { count: rows.count, heads: [headsOf(rows), headsOf(matrix)] as [Heads, Heads], isTransposed };
  const map = addLayer(
    node.builder,
    { kind: 'product', input: rows.map, rest: [matrix.map], ...settings },
    rows.count * outputs,
  );
  return headsView(map, leading, outputs);
};
