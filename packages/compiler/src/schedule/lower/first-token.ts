// A classifier reads only its first token. The layers between its last attention and that choice treat each token
// alone, so they need compute no other.

import { getOrInsert } from '@inferloom/core';
import { axisIn, count } from '@inferloom/graph/ops/dims';
import { type FeatureMap, isOnePixel } from '../../program/buffers';
import { type Kernel, type Layer, readsOf } from '../../program/kernels';
import { HEIGHT, WIDTH } from '../../program/views';
import { addLayer } from './layers';
import { inferOutput } from './reference';
import { type Builder, type Lowering, operandOf, scalarIn } from './values';
import { isAlike, viewOf } from './views';

const FIRST = { kind: 'resize', size: [1, 1], grid: 'asymmetric', sampling: 'floor' } as const;

const addFirst = (builder: Pick<Builder, 'kernels'>, input: FeatureMap): FeatureMap =>
  addLayer(builder, { ...FIRST, input });
const takesFirst = (layer: Layer): boolean =>
  layer.kind === 'resize' &&
  isAlike([layer.size, layer.grid, layer.sampling], [FIRST.size, FIRST.grid, FIRST.sampling]);

/** Index 0 along the tokens. */
export const gatherFirst: Lowering = (node) => {
  const [value, index] = node.inputs;
  if (value?.kind !== 'map' || isOnePixel(value.map) || scalarIn(index) !== 0 || !inferOutput(node, 'always'))
    return undefined;
  const axis = axisIn(value.axes.length, Number(node.attributes.axis ?? 0));
  if (!isAlike(value.axes[axis], viewOf(value.map, [[HEIGHT, WIDTH]]).axes[0])) return undefined;
  const ones = count(operandOf(index)?.shape.length ?? 0).map(() => []);
  return viewOf(addFirst(node.builder, value.map), value.axes.toSpliced(axis, 1, ...ones), value.offset);
};

function isPointwise(layer: Layer): boolean {
  if (layer.kind === 'copy') return isAlike([layer.factor, layer.pads].flat(), [1, 1, 0, 0, 0, 0]);
  if (layer.kind !== 'conv') return layer.kind === 'normalise';
  return isAlike([layer.window.size, layer.window.pads].flat(), [1, 1, 0, 0, 0, 0]);
}

/** For layers that are not yet fused. The maps that it drops still give their sizes, and so their checks. */
export function narrowToFirstToken(layers: Layer[], results: FeatureMap[]): Layer[] {
  const whole = new Set(results);
  const isNarrowed = (layer: Layer): boolean => isPointwise(layer) && !whole.has(layer.output);
  for (const layer of layers.toReversed())
    if (!isNarrowed(layer) && !takesFirst(layer)) for (const map of readsOf(layer)) whole.add(map);

  const [builder, firsts] = [{ kernels: [] as Kernel[] }, new Map<FeatureMap, FeatureMap>()];
  const firstOf = (map: FeatureMap): FeatureMap => getOrInsert(firsts, map, () => addFirst(builder, map));
  for (const layer of layers) {
    const { input, other, rest, output } = layer;
    if (isNarrowed(layer)) {
      const operands = { input: firstOf(input), other: other && firstOf(other), rest: rest?.map(firstOf) };
      const own = { ...layer, ...operands, isBroadcast: false } as Layer;
      firsts.set(output, addLayer(builder, own, output.channels));
    } else builder.kernels.push(whole.has(input) || !firsts.has(input) ? layer : { ...layer, input: firstOf(input) });
  }
  return builder.kernels as Layer[];
}
