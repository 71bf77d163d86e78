// Runs a chain of layers strip by strip, so that the maps between them never leave the cache.
//
// A task takes a band of the last layer's rows. For each strip of that band, every layer in turn
// makes just the rows that the next one lacks, in the thread's scratch memory. The rows that a window
// still needs slide up to make room, so only the halo of each band is computed twice.

import { sum } from '@inferloom/graph/tensor/reduce';
import { extent, type Size } from '../../program/buffers';
import { cut, type Span } from '../../run/spans';
import type { Stage } from '../artifact';
import { IN_SCRATCH, type Linked, type Placed } from '../call';
import { type Layer, pixelBytes, roundUp, type StoredMap } from '../layers';
import { CACHE_LINE } from '../memory';
import { rowBytes } from './arena';
import type { PlanContext } from './tasks';

type SizeOf = (map: StoredMap) => Size;

/** A strip is as tall as fits in this much, and at least one row. */
const STRIP_BYTES = 400_000;

/** The rows of its input that a layer reads for these rows of its output. Some may be padding. */
function inputRows(layer: Layer, [first, last]: Span): Span {
  if (layer.kind === 'copy') {
    const [factor, top] = [layer.factor[0], layer.pads[0]];
    return [Math.floor((first - top) / factor), Math.ceil((last - top) / factor)];
  }
  if (!('window' in layer && layer.window)) return [first, last];
  const { stride, pads } = layer.window;
  return [first * stride[0] - pads[0], (last - 1) * stride[0] - pads[0] + extent(layer.window, 0)];
}

/** For each stage, the most rows of its output that so many rows of the last one's need. */
export function rowsNeeded(chain: Stage[], rows: number): number[] {
  const counts = [rows];
  for (const { layer } of chain.slice(1).reverse()) {
    const [first, last] = inputRows(layer, [0, counts[0] as number]);
    // A strip may start halfway through a repeated row.
    counts.unshift(last - first + (layer.kind === 'copy' && layer.factor[0] > 1 ? 1 : 0));
  }
  return counts;
}

/** The scratch memory of each map inside the chain. */
export function stripBytes(chain: Stage[], rows: number, sizeOf: SizeOf): number[] {
  const counts = rowsNeeded(chain, rows);
  return chain.slice(0, -1).map(({ layer: { output } }, index) => {
    const bytes = (counts[index] as number) * rowBytes(output, sizeOf(output)[1]);
    return roundUp(bytes, CACHE_LINE);
  });
}

/** Each thread has a long band and then a short one, which evens out their ends at the cost of few halos. */
export function bandsOf(rows: number, threads: number): Span[] {
  if (threads === 1) return [[0, rows]];
  const long = Math.floor((rows * 0.8) / threads) * threads;
  return [
    ...cut(long, threads),
    ...cut(rows - long, threads).map(([first, last]): Span => [long + first, long + last]),
  ];
}

const placedAt = (at: number, row = 0, height = 0): Placed => ({ at, row, image: 0, height, width: 0 });

/** The rows of a map that are in scratch memory: from `top` up to `end`. */
interface Strip {
  stage: Stage;
  start: number;
  placed: Placed;
  top: number;
  end: number;
}

export function planChain(chain: Stage[], slide: Linked, sizeOf: SizeOf, work: PlanContext): void {
  const { tasks, batch, threads } = work;
  const final = chain.at(-1) as Stage;
  const [height] = sizeOf(final.layer.output);
  let rows = 1;
  while (rows < height && sum(stripBytes(chain, rows + 1, sizeOf)) <= STRIP_BYTES) rows++;
  const [counts, bytes] = [rowsNeeded(chain, rows), stripBytes(chain, rows, sizeOf)];
  const strips = new Map(
    chain.slice(0, -1).map((stage, index): [StoredMap, Strip] => {
      const [height, width] = sizeOf(stage.layer.output);
      const placed = { at: 0, row: rowBytes(stage.layer.output, width), image: 0, height, width };
      return [stage.layer.output, { stage, start: IN_SCRATCH + sum(bytes.slice(0, index)), placed, top: 0, end: 0 }];
    }),
  );
  const placeOf = (map: StoredMap): Placed => strips.get(map)?.placed ?? work.placeOf(map);

  function compute(stage: Stage, image: number, [first, last]: Span): void {
    const before = strips.get(stage.layer.input);
    if (before) provide(before, image, inputRows(stage.layer, [first, last]));
    const { height, width } = placeOf(stage.layer.output);
    const unit = stage.tilePixels ? width : 1;
    tasks.callStage(stage, [(image * height + first) * unit, (image * height + last) * unit], placeOf);
  }

  function provide(strip: Strip, image: number, [first, last]: Span): void {
    const { stage, start, placed, top, end } = strip;
    if (last <= end) return;
    if (first < end && first > top) {
      tasks.call(slide, [0, (end - first) * placed.row], placedAt(start + (first - top) * placed.row), placedAt(start));
    }
    strip.top = first;
    strip.end = last;
    placed.at = start - first * placed.row + stage.layer.output.border * pixelBytes(stage.layer.output);
    const fresh = Math.max(first, end);
    const inside: Span = [Math.max(fresh, 0), Math.min(last, placed.height)];
    if (inside[0] < inside[1]) compute(stage, image, inside);
    if (stage.border && (fresh < 0 || last > placed.height)) tasks.call(stage.border, [fresh, last], placed, placed);
  }

  for (const [first, last] of bandsOf(batch * height, threads)) {
    tasks.startTask(sum(bytes));
    // Rows always lie in the same places, so the borders at their sides are cleared just once.
    for (const [index, { stage, start, placed }] of [...strips.values()].entries()) {
      const { output } = stage.layer;
      const whole = placedAt(start + output.border * pixelBytes(output), placed.row, counts[index]);
      if (stage.border) tasks.call(stage.border, [0, whole.height], whole, whole);
    }
    for (let row = first; row < last; ) {
      const [image, y] = [Math.floor(row / height), row % height];
      if (row === first || y === 0) for (const strip of strips.values()) strip.end = -Infinity;
      const count = Math.min(rows, last - row, height - y);
      compute(final, image, [y, y + count]);
      row += count;
    }
  }
}
