import { broadcastShapes, count, type Dim, isKnown, unknown } from '@inferloom/graph/ops/dims';
import { refuse } from '../../errors';
import { type FeatureMap, NO_PADS, type Origin, perAxis, type Size } from '../../program/buffers';
import { broadcasts, type CopyLayer, hasHeads, type Layer, type Operation, readsOf } from '../../program/kernels';
import { resized, ruleOf } from '../../program/sizes';
import { type Builder, type MapValue, once } from './values';
import { channelsIn, picksOf, renumbered } from './views';

type Draft = Layer extends infer Each
  ? Each extends Layer
    ? Omit<Each, 'output' | 'epilogue'> & Partial<Each>
    : never
  : never;

/** Lowering lists a map's channels, and a few bytes of a file can ask for any number of them. */
const MOST_CHANNELS = 2 ** 22;

/** A length that stays as it is keeps its name, so that a later reshape can be seen to fit. */
function lengthAfter({ maps, rule, broadcasts }: Origin, axis: 0 | 1, typical: number): Dim {
  const dims = maps.map(({ shape }) => shape[axis + 2] as Dim);
  if (rule.kind === 'attend') return dims[0] as Dim;
  if (rule.kind === 'sequence') return axis === 1 || maps.every(({ isFixed }) => isFixed) ? typical : unknown();
  if (rule.kind === 'resize' && !rule.scales) return dims[1] ?? typical;
  if (dims.every(isKnown) || (rule.kind === 'slide' && !rule.window)) return typical;
  const isKept = [640, 1001].every((length) => resized([[length, length]], rule)[axis] === length);
  if (!isKept) return unknown();
  return (broadcasts === 'all' ? broadcastShapes(dims.map((dim) => [dim]))[0] : (dims.find(isKnown) ?? dims[0])) as Dim;
}

export function addLayer(builder: Pick<Builder, 'kernels'>, draft: Draft, channels = draft.input.channels): FeatureMap {
  const layer = { epilogue: [], ...draft } as Layer;
  const maps = [...readsOf(layer), ...(layer.kind === 'resize' && layer.target ? [layer.target] : [])];
  const takesOneItem = layer.other || hasHeads(layer);
  const origin: Origin = {
    maps,
    rule: ruleOf(layer),
    broadcasts: broadcasts(layer) ? 'all' : takesOneItem ? 'batch' : undefined,
  };
  const typical = resized(
    maps.map(({ size }) => size),
    origin.rule,
  );
  const dims = [lengthAfter(origin, 0, typical[0]), lengthAfter(origin, 1, typical[1])];
  if (dims.some((dim) => isKnown(dim) && dim < 1)) refuse('a window that is larger than its input');
  if (channels < 1) refuse('a tensor with no channels');
  if (channels > MOST_CHANNELS) refuse('so many channels');
  const items = layer.other ? [layer.input, layer.other] : hasHeads(layer) ? maps.slice(0, 3) : [layer.input];
  layer.output = {
    layout: 'nhwc',
    shape: [...broadcastShapes(items.map(({ shape }) => shape.slice(0, 1))), channels, ...dims],
    channels,
    batch: Math.max(...items.map(({ batch }) => batch)),
    size: perAxis((axis) => (isKnown(dims[axis]) ? dims[axis] : Math.max(1, typical[axis]))),
    isFixed: dims.every(isKnown),
    origin,
  };
  builder.kernels.push(layer);
  return layer.output;
}

export function addCopy(
  builder: Builder,
  input: FeatureMap,
  changes: Partial<CopyLayer>,
  channels?: number,
): FeatureMap {
  const whole = { picks: [count(input.channels)], factor: [1, 1] as Size, pads: NO_PADS };
  return addLayer(builder, { kind: 'copy', input, ...whole, ...changes }, channels);
}

/** The value on a map that has just its channels, in its order. That takes a copy after a slice or a shuffle. */
export function packed(builder: Builder, value: MapValue): MapValue {
  const picks = picksOf(value);
  if (picks.length === value.map.channels && picks.every((channel, index) => channel === index)) return value;
  return once(builder, value, 'packed', () =>
    renumbered(value, addCopy(builder, value.map, { picks: [picks] }, picks.length)),
  );
}

/** The value on a map that has no other channels, in whatever order. */
export const whole = (builder: Builder, value: MapValue): MapValue =>
  channelsIn(value.axes.flat()) === value.map.channels ? value : packed(builder, value);

/** `describe` gets the value as `whole` gives it. */
export function addElementwise(
  builder: Builder,
  given: MapValue,
  describe: (value: MapValue) => Operation[],
): MapValue {
  const value = whole(builder, given);
  return { ...value, map: addCopy(builder, value.map, { epilogue: describe(value) }) };
}
