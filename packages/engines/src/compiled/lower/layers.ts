import { refuse } from '../errors';
import {
  type CopyLayer,
  extent,
  type FeatureMap,
  type Layer,
  NO_PADS,
  type Operation,
  type Pads,
  perAxis,
  type Size,
  type Window,
} from '../network';
import type { MapValue, Node } from './values';

type Draft = Layer extends infer Each
  ? Each extends Layer
    ? Omit<Each, 'output' | 'epilogue'> & Partial<Each>
    : never
  : never;
type Resize = (size: Size) => Size;

// These see nothing but numbers, so a map keeps no weights alive through them.
const repeatedBy =
  (factor: Size, pads: Pads): Resize =>
  (size) =>
    perAxis((axis) => size[axis] * factor[axis] + pads[axis] + (pads[axis + 2] as number));

const slidOverBy =
  (window?: Window): Resize =>
  (size) =>
    perAxis((axis) => {
      if (!window) return 1;
      const { stride, pads, roundsUp } = window;
      const room = size[axis] + pads[axis] + (pads[axis + 2] as number) - extent(window, axis);
      const steps = (roundsUp ? Math.ceil : Math.floor)(room / stride[axis]);
      // Rounding up never adds a window that starts in the padding.
      return roundsUp && steps * stride[axis] >= size[axis] + pads[axis] ? steps : steps + 1;
    });

export function addLayer({ layers }: Pick<Node, 'layers'>, draft: Draft, channels = draft.input.channels): MapValue {
  const { input } = draft;
  const resize =
    draft.kind === 'copy'
      ? repeatedBy(draft.factor, draft.pads)
      : draft.kind === 'import'
        ? repeatedBy([1, 1], NO_PADS)
        : slidOverBy(draft.window);
  const size = resize(input.size);
  if (input.isFixed && Math.min(...size) < 1) refuse('a window that is larger than its input');
  if (channels < 1) refuse('a tensor with no channels');
  const output: FeatureMap = {
    channels,
    lanes: channels,
    border: 0,
    size: perAxis((axis) => Math.max(1, size[axis])),
    isFixed: input.isFixed || (draft.kind === 'pool' && !draft.window),
    origin: { map: input, resize },
  };
  layers.push({ epilogue: [], ...draft, output });
  return { kind: 'map', map: output };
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
  return { ...value, ...addCopy(node, value.map, { epilogue, other }) };
}
