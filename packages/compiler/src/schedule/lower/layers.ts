import type { Dim } from '@inferloom/graph/ops/dims';
import { refuse } from '../../errors';
import { type FeatureMap, NO_PADS, perAxis } from '../../program/buffers';
import { broadcasts, type CopyLayer, type Layer, type Operation, readsOf } from '../../program/kernels';
import { largestOf, mayBroadcast, resized, ruleOf } from '../../program/sizes';
import type { MapValue, Node } from './values';

type Draft = Layer extends infer Each
  ? Each extends Layer
    ? Omit<Each, 'output' | 'epilogue'> & Partial<Each>
    : never
  : never;

export function addLayer({ builder }: Pick<Node, 'builder'>, draft: Draft, channels = draft.input.channels): MapValue {
  const layer = { epilogue: [], ...draft } as Layer;
  const [maps, rule, isBroadcast] = [readsOf(layer), ruleOf(layer), broadcasts(layer)];
  const size = resized(largestOf(maps.map((map) => map.size)), rule);
  const hasFixedInputs = maps.every((map) => map.isFixed);
  if (hasFixedInputs && Math.min(...size) < 1) refuse('a window that is larger than its input');
  if (channels < 1) refuse('a tensor with no channels');
  const isFixed = hasFixedInputs || (draft.kind === 'pool' && !draft.window);
  const id = builder.kernels.push(layer);
  layer.output = {
    layout: 'nhwc',
    shape: [draft.input.shape[0] as Dim, channels, ...(isFixed ? size : [`height${id}`, `width${id}`])],
    channels,
    batch: draft.input.batch,
    size: perAxis((axis) => Math.max(1, size[axis])),
    isFixed,
    origin: { maps, isBroadcast, rule },
  };
  return { kind: 'map', map: layer.output };
}

export function addCopy(
  node: Pick<Node, 'builder'>,
  input: FeatureMap,
  changes: Partial<CopyLayer>,
  channels?: number,
): MapValue {
  const whole = { from: 0, count: input.channels, rest: [], factor: [1, 1] as const, pads: NO_PADS };
  return addLayer(node, { kind: 'copy', input, ...whole, ...changes }, channels);
}

export function addElementwise(
  node: Pick<Node, 'builder'>,
  value: MapValue,
  epilogue: Operation[],
  other?: FeatureMap,
): MapValue {
  const isBroadcast = other && mayBroadcast(value.map, other);
  return { ...value, ...addCopy(node, value.map, { epilogue, other, isBroadcast }) };
}
