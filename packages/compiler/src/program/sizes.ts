// How the size of each map follows from the picture's.
import { mismatch } from '../errors';
import { extent, type FeatureMap, type Layer, type Pads, perAxis, type Size, type Window } from './program';

export type SizeOf = (map: FeatureMap) => Size;
type Resize = (size: Size) => Size;

// These see nothing but numbers, so a map keeps no weights alive through them.
const unchanged: Resize = (size) => size;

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

/** What a layer makes of the size of its input. */
export function resizeOf(layer: Layer): Resize {
  if (layer.kind === 'copy') return repeatedBy(layer.factor, layer.pads);
  return layer.kind === 'import' ? unchanged : slidOverBy(layer.window);
}

export const isSameSize = (a: Size, b: Size): boolean => a[0] === b[0] && a[1] === b[1];
export const stretchesTo = (a: Size, b: Size): boolean => a.every((length, axis) => length === 1 || length === b[axis]);
export const largestOf = (sizes: Size[]): Size => perAxis((axis) => Math.max(...sizes.map((size) => size[axis])));

/**
 * The sizes for one picture. They follow the model's own operators, so every check is made whatever was fused since.
 * If `fail` returns, a map with no pixels, and all that is made of it, has a length of 0.
 */
export function sizesAt(picture: Size, fail: (what: string) => void = mismatch): SizeOf {
  const known = new Map<FeatureMap, Size>();
  function workOut({ origin }: FeatureMap): Size {
    if (!origin) return picture;
    const operands = origin.maps.map(sizeOf);
    const common = largestOf(operands);
    const fits = origin.isBroadcast ? stretchesTo : isSameSize;
    if (!operands.every((size) => fits(size, common))) fail('two branches of the model differ in size');
    const size = origin.resize(common);
    if (Math.min(...common, ...size) < 1) fail('a layer has no output');
    return perAxis((axis) => (operands.every((each) => each[axis] > 0) ? Math.max(0, size[axis]) : 0));
  }
  function sizeOf(map: FeatureMap): Size {
    const size = known.get(map) ?? workOut(map);
    known.set(map, size);
    return size;
  }
  return sizeOf;
}

/** A broadcast that only a longer side would bring about is taken for a mismatch. */
const LONGEST_SIDE = 2 ** 16;

/**
 * Whether, for some picture, one of two maps has a length of 1 where the other has more. No map shrinks as the picture
 * grows, so it is enough to try the largest picture that leaves either with 1.
 */
export function mayBroadcast(a: FeatureMap, b: FeatureMap): boolean {
  if (a.isFixed && b.isFixed) return !isSameSize(a.size, b.size);
  const at = (picture: Size): [Size, Size] => [a, b].map(sizesAt(picture, () => {})) as [Size, Size];
  let picture: Size = [1, 1];
  for (let step = LONGEST_SIDE / 2; step >= 1; step /= 2) {
    const [first, second] = at(perAxis((axis) => picture[axis] + step));
    picture = perAxis((axis) => picture[axis] + (Math.min(first[axis], second[axis]) <= 1 ? step : 0));
  }
  const [first, second] = at(picture);
  return first.some((length, axis) => (length === 1) !== (second[axis] === 1) && length * (second[axis] as number) > 0);
}
