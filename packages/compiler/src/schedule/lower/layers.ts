import { refuse } from '../../errors';
import {
  broadcasts,
  type CopyLayer,
  type FeatureMap,
  type Layer,
  NO_PADS,
  type Operation,
  perAxis,
  readsOf,
} from '../../program/program';
import { largestOf, mayBroadcast, resizeOf } from '../../program/sizes';
import type { MapValue, Node } from './values';

type Draft = Layer extends infer Each
  ? Each extends Layer
    ? Omit<Each, 'output' | 'epilogue'> & Partial<Each>
    : never
  : never;

export function addLayer({ layers }: Pick<Node, 'layers'>, draft: Draft, channels = draft.input.channels): MapValue {
  const layer = { epilogue: [], ...draft } as Layer;
  const [maps, resize, isBroadcast] = [readsOf(layer), resizeOf(layer), broadcasts(layer)];
  const size = resize(largestOf(maps.map((map) => map.size)));
  const isFixed = maps.every((map) => map.isFixed);
  if (isFixed && Math.min(...size) < 1) refuse('a window that is larger than its input');
  if (channels < 1) refuse('a tensor with no channels');
  layer.output = {
    channels,
    lanes: channels,
    border: 0,
    size: perAxis((axis) => Math.max(1, size[axis])),
    isFixed: isFixed || (draft.kind === 'pool' && !draft.window),
    origin: { maps, isBroadcast, resize },
  };
  layers.push(layer);
  return { kind: 'map', map: layer.output };
}

export function addCopy(
  node: Pick<Node, 'layers'>,
  input: FeatureMap,
  changes: Partial<CopyLayer>,
  channels?: number,
): MapValue {
  const whole = { from: 0, count: input.channels, rest: [], factor: [1, 1] as const, pads: NO_PADS };
  return addLayer(node, { kind: 'copy', input, ...whole, ...changes }, channels);
}

export function addElementwise(
  node: Pick<Node, 'layers'>,
  value: MapValue,
  epilogue: Operation[],
  other?: FeatureMap,
): MapValue {
  const isBroadcast = other && mayBroadcast(value.map, other);
  return { ...value, ...addCopy(node, value.map, { epilogue, other, isBroadcast }) };
}
