// How the size of each map follows from that of its segment's input.

import { mismatch } from '../errors';
import { extent, type FeatureMap, NO_PADS, perAxis, type Size, type SizeRule } from './buffers';
import type { Layer } from './kernels';

export type SizeOf = (map: FeatureMap) => Size;

export function ruleOf(layer: Layer): SizeRule {
  if (layer.kind === 'import') return { kind: 'repeat', factor: [1, 1], pads: NO_PADS };
  if (layer.kind === 'copy') return { kind: 'repeat', factor: layer.factor, pads: layer.pads };
  return { kind: 'slide', window: layer.window };
}

export function resized(size: Size, rule: SizeRule): Size {
  return perAxis((axis) => {
    if (rule.kind === 'repeat')
      return size[axis] * rule.factor[axis] + rule.pads[axis] + (rule.pads[axis + 2] as number);
    if (!rule.window) return 1;
    const { stride, pads, roundsUp } = rule.window;
    const slack = size[axis] + pads[axis] + (pads[axis + 2] as number) - extent(rule.window, axis);
    const steps = (roundsUp ? Math.ceil : Math.floor)(slack / stride[axis]);
    // Rounding up never adds a window that starts in the padding.
    return roundsUp && steps * stride[axis] >= size[axis] + pads[axis] ? steps : steps + 1;
  });
}

export const isSameSize = (a: Size, b: Size): boolean => a[0] === b[0] && a[1] === b[1];
export const stretchesTo = (a: Size, b: Size): boolean => a.every((length, axis) => length === 1 || length === b[axis]);
export const largestOf = (sizes: Size[]): Size => perAxis((axis) => Math.max(...sizes.map((size) => size[axis])));

/**
 * The sizes for one input. They follow the model's own operators, so every check is made whatever was fused since.
 * If `fail` returns, a map with no pixels, and all that is made of it, has a length of 0.
 */
export function sizesAt(input: Size, fail: (what: string) => void = mismatch): SizeOf {
  const known = new Map<FeatureMap, Size>();
  function compute({ origin }: FeatureMap): Size {
    if (!origin) return input;
    const operands = origin.maps.map(sizeOf);
    const common = largestOf(operands);
    const fits = origin.isBroadcast ? stretchesTo : isSameSize;
    if (!operands.every((size) => fits(size, common))) fail('two branches of the model differ in size');
    const size = resized(common, origin.rule);
    if (Math.min(...common, ...size) < 1) fail('a layer has no output');
    return perAxis((axis) => (operands.every((each) => each[axis] > 0) ? Math.max(0, size[axis]) : 0));
  }
  function sizeOf(map: FeatureMap): Size {
    const size = known.get(map) ?? compute(map);
    known.set(map, size);
    return size;
  }
  return sizeOf;
}

/** A broadcast that only a longer side would bring about is taken for a mismatch. */
const LONGEST_SIDE = 2 ** 16;

/**
 * Whether, for some input, one of two maps of a segment has a length of 1 where the other has more. No map shrinks as the input
 * grows, so it is enough to try the largest input that leaves either with 1.
 */
export function mayBroadcast(a: FeatureMap, b: FeatureMap): boolean {
  if (a.isFixed && b.isFixed) return !isSameSize(a.size, b.size);
  const at = (input: Size): [Size, Size] => [a, b].map(sizesAt(input, () => {})) as [Size, Size];
  let input: Size = [1, 1];
  for (let step = LONGEST_SIDE / 2; step >= 1; step /= 2) {
    const [first, second] = at(perAxis((axis) => input[axis] + step));
    input = perAxis((axis) => input[axis] + (Math.min(first[axis], second[axis]) <= 1 ? step : 0));
  }
  const [first, second] = at(input);
  return first.some((length, axis) => (length === 1) !== (second[axis] === 1) && length * (second[axis] as number) > 0);
}
