// How the batch and size of each map follow from those of the roots.

import { sizeOf } from '@inferloom/core';
import { mismatch } from '../errors';
import { extent, type FeatureMap, NO_PADS, type Origin, perAxis, rootsOf, type Size, type SizeRule } from './buffers';
import { hasHeads, type Layer } from './kernels';

export interface Extent {
  batch: number;
  size: Size;
}

export type ExtentOf = (map: FeatureMap) => Extent;

export function ruleOf(layer: Layer): SizeRule {
  if (layer.kind === 'copy') return { kind: 'repeat', factor: layer.factor, pads: layer.pads };
  if (layer.kind === 'pool' || layer.kind === 'conv' || layer.kind === 'depthwise')
    return { kind: 'slide', window: layer.window };
  if (layer.kind === 'sequence') return { kind: 'sequence', counts: layer.counts };
  if (layer.kind === 'resize') return { kind: 'resize', size: layer.size, scales: layer.scales };
  return hasHeads(layer) ? { kind: 'attend' } : { kind: 'repeat', factor: [1, 1], pads: NO_PADS };
}

export const isSameSize = (a: Size, b: Size): boolean => a[0] === b[0] && a[1] === b[1];
export const stretchesTo = (a: Size, b: Size): boolean => a.every((length, axis) => length === 1 || length === b[axis]);
export const isEmpty = ({ batch, size }: Extent): boolean => batch * sizeOf(size) === 0;

/** What they broadcast to. A length of 1 stretches to 0 too. */
const largestOf = (sizes: Size[]): Size =>
  perAxis((axis) => (sizes.some((size) => size[axis] === 0) ? 0 : Math.max(...sizes.map((size) => size[axis]))));

export function resized(operands: Size[], rule: SizeRule): Size {
  const [first, second] = operands as [Size, Size];
  if (rule.kind === 'attend') return first;
  if (rule.kind === 'scores') return [sizeOf(first), sizeOf(second)];
  if (rule.kind === 'sequence')
    return [operands.reduce((total, size, index) => total + sizeOf(size) * (rule.counts[index] as number), 0), 1];
  if (rule.kind === 'resize') {
    // ONNX Runtime multiplies in float32.
    const { scales, size = second } = rule;
    return scales ? perAxis((axis) => Math.floor(Math.fround(first[axis] * scales[axis]))) : size;
  }
  const size = largestOf(operands);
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

function sizesFit(sizes: Size[], { rule, broadcasts }: Origin): boolean {
  if (rule.kind === 'resize' || rule.kind === 'scores' || rule.kind === 'sequence') return true;
  if (rule.kind !== 'attend')
    return sizes.every((size) => (broadcasts === 'all' ? stretchesTo : isSameSize)(size, largestOf(sizes)));
  const [queries, keys, values = keys] = sizes.map(sizeOf) as [number, number, number?];
  const [rows, columns] = sizes[3] ?? [1, keys];
  return values === keys && columns === keys && (rows === 1 || rows === queries);
}

/**
 * The extents for one run. They follow the model's own operators, so every check is made whatever was fused since.
 * A map may be empty, and a sequence, a padding or attention may read one and not be. If `fail` returns, the map that
 * failed has a length of 0.
 */
export function extentsAt(measure: ExtentOf, fail: (what: string) => void = mismatch): ExtentOf {
  const known = new Map<FeatureMap, Extent>();
  function compute(origin: Origin): Extent {
    const operands = origin.maps.map(extentOf);
    const sizes = operands.map(({ size }) => size);
    const batch = operands.find((each) => each.batch !== 1)?.batch ?? 1;
    const batchesFit = operands.every((each) => each.batch === batch || (each.batch === 1 && origin.broadcasts));
    if (!batchesFit || !sizesFit(sizes, origin)) fail('two branches of the model differ in size');
    const size = resized(sizes, origin.rule);
    const { kind } = origin.rule;
    function lengthAlong(axis: 0 | 1): number {
      // A window or a resize makes no pixel out of none. An empty input, such as a list of no boxes, may give none.
      const fits = sizes[0]?.[axis] ? size[axis] > 0 || kind !== 'slide' : size[axis] === 0;
      if (fits || (kind !== 'slide' && kind !== 'resize')) return Math.max(0, size[axis]);
      fail('a layer has no output');
      return 0;
    }
    return { batch, size: perAxis(lengthAlong) };
  }
  function extentOf(map: FeatureMap): Extent {
    const found = known.get(map) ?? (map.origin ? compute(map.origin) : measure(map));
    known.set(map, found);
    return found;
  }
  return extentOf;
}

/** The extent of a root whose tensor has this shape. Kernels check no bounds, so it must be one that they were made for. */
export function measureRoot(root: FeatureMap, [batch = 0, ...rest]: number[]): Extent {
  const channels = root.layout === 'nhwc' ? rest.pop() : rest.shift();
  const size = perAxis((axis) => rest[axis] ?? 1);
  const fits = [batch, channels, ...size].every(
    (length, axis) => axis === 0 || typeof root.shape[axis] !== 'number' || length === root.shape[axis],
  );
  return fits ? { batch, size } : mismatch('a layer does not fit its operands');
}

/** A broadcast that only a longer side would bring about is taken for a mismatch. */
const LONGEST_SIDE = 2 ** 16;

/**
 * Whether, for some input, one of two maps has a length of 1 where the other has more. No map shrinks as its root grows,
 * so with one root it is enough to try the largest that leaves either with 1.
 */
export function mayBroadcast(a: FeatureMap, b: FeatureMap): boolean {
  if (a.shape[2] === b.shape[2] && a.shape[3] === b.shape[3]) return false;
  if (rootsOf(a, b).length > 1 || (a.isFixed && b.isFixed)) return true;
  function at(size: Size): [Size, Size] {
    const extentOf = extentsAt(
      () => ({ batch: 1, size }),
      () => {},
    );
    return [extentOf(a).size, extentOf(b).size];
  }
  let input: Size = [1, 1];
  for (let step = LONGEST_SIDE / 2; step >= 1; step /= 2) {
    const [first, second] = at(perAxis((axis) => input[axis] + step));
    input = perAxis((axis) => input[axis] + (Math.min(first[axis], second[axis]) <= 1 ? step : 0));
  }
  const [first, second] = at(input);
  return first.some((length, axis) => (length === 1) !== (second[axis] === 1) && length * (second[axis] as number) > 0);
}
