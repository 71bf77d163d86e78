// Convolutions and pools of any rank, on a list of the elements that each window covers.
import { sizeOf } from '@inferloom/core';
import { contiguous } from './move';
import type { View } from './view';

/** A window that takes `positions` places along an axis of `length`, from `before` ahead of its start. */
export type Sweep = Record<'length' | 'positions' | 'kernel' | 'stride' | 'dilation' | 'before', number>;

/** For each tap of each window that is not in the padding: the row-major numbers of the window, the tap and the element. */
export type Links = Record<'windows' | 'taps' | 'elements', Int32Array>;

/** Every pair of a number on the axes so far and one on the next axis. */
function crossed(outer: Int32Array, inner: number[], length: number): Int32Array {
  const result = new Int32Array(outer.length * inner.length);
  for (let i = 0, to = 0; i < outer.length; i++)
    for (const each of inner) result[to++] = (outer[i] as number) * length + each;
  return result;
}

export function linksOf(sweeps: Sweep[]): Links {
  let links: Links = { windows: Int32Array.of(0), taps: Int32Array.of(0), elements: Int32Array.of(0) };
  for (const { length, positions, kernel, stride, dilation, before } of sweeps) {
    const own: Record<keyof Links, number[]> = { windows: [], taps: [], elements: [] };
    for (let window = 0; window < positions; window++) {
      const start = window * stride - before;
      for (
        let tap = Math.max(0, Math.ceil(-start / dilation));
        tap < kernel && start + tap * dilation < length;
        tap++
      ) {
        own.windows.push(window);
        own.taps.push(tap);
        own.elements.push(start + tap * dilation);
      }
    }
    links = {
      windows: crossed(links.windows, own.windows, positions),
      taps: crossed(links.taps, own.taps, kernel),
      elements: crossed(links.elements, own.elements, length),
    };
  }
  return links;
}

/** Sums in doubles, which is exact for integers. The filters are [outputs, inputs of a group, ...kernel]. */
export function convolve(x: View, filters: View, { windows, taps, elements }: Links, shape: number[]): View {
  const [source, weights] = [Float64Array.from(contiguous(x)), Float64Array.from(contiguous(filters))];
  const [[, inputs = 0], [outputs = 0, depth = 0]] = [x.shape, filters.shape];
  const [area = 0, span = 0, places = 0] = [x.shape, filters.shape, shape].map((each) => sizeOf(each.slice(2)));
  const [data, width] = [new Float64Array(sizeOf(shape)), outputs / (inputs / depth)];
  for (let plane = 0; plane * places < data.length; plane++) {
    const first = Math.floor(plane / width) * depth;
    for (let input = 0; input < depth; input++) {
      const [from, filter] = [(first + input) * area, ((plane % outputs) * depth + input) * span];
      for (let i = 0; i < taps.length; i++) {
        const to = plane * places + (windows[i] as number);
        const term =
          (source[from + (elements[i] as number)] as number) * (weights[filter + (taps[i] as number)] as number);
        data[to] = (data[to] as number) + term;
      }
    }
  }
  return { shape, data };
}

/** Folds the elements of each window into a number. `at` is an element's row-major place in `x`. */
export function pool(
  x: View,
  { windows, elements }: Links,
  shape: number[],
  initial: number,
  combine: (soFar: number, at: number) => number,
): View {
  const [area, places] = [sizeOf(x.shape.slice(2)), sizeOf(shape.slice(2))];
  const data = new Float64Array(sizeOf(shape)).fill(initial);
  for (let plane = 0; plane * places < data.length; plane++) {
    for (let i = 0; i < windows.length; i++) {
      const to = plane * places + (windows[i] as number);
      data[to] = combine(data[to] as number, plane * area + (elements[i] as number));
    }
  }
  return { shape, data };
}
