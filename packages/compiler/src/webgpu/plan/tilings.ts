// A style is a preference for tiles, which each layer adapts to its own size. GPUs differ, so run/tuner.ts times them.

import { workgroupsFor } from '../kernels/conv';
import { THREADS } from '../kernels/kernel';
import { pixelsPerTile, STAGED_STEPS, type Tiling } from '../kernels/tiles';
import { type MatrixLayer, quadsIn } from '../layers';

export interface Style extends Pick<Tiling, 'rows' | 'quads' | 'isStaged'> {
  /** Tiles shrink until a layer has this many workgroups. */
  workgroups: number;
}

/** The first is used until another has proved faster. Large tiles read less, and small ones keep a large GPU busy. */
export const STYLES = {
  'staged 4×8': { isStaged: true, rows: 4, quads: 2, workgroups: 96 },
  'direct 4×8': { isStaged: false, rows: 4, quads: 2, workgroups: 384 },
  'staged 8×8': { isStaged: true, rows: 8, quads: 2, workgroups: 24 },
  'direct 8×8': { isStaged: false, rows: 8, quads: 2, workgroups: 48 },
} satisfies Record<string, Style>;

/** How a segment's products are computed. */
export interface Form {
  style: keyof typeof STYLES;
  isHalf: boolean;
}

/** A stored choice may be damaged. */
export const formIn = (choice: unknown): Form | undefined =>
  Object.hasOwn(STYLES, (choice as Form | undefined)?.style ?? '') ? (choice as Form) : undefined;

/** A staged tile has at least a quad for each thread to copy, and fits in about 8 kB. */
const [FEWEST_STAGED, MOST_STAGED] = [THREADS / STAGED_STEPS, 64];
const MOST_ACROSS = 8;
/** A thread that shares the depth keeps at least this many steps. */
const FEWEST_STEPS = 4;

/** The next smaller tile, which gives more workgroups. A costly input keeps its tile staged, and as wide as it is. */
function shrink(tiling: Tiling, steps: number, isCostly: boolean): Tiling | undefined {
  const { rows, quads, across, splits } = tiling;
  if (isCostly) return rows > 1 && pixelsPerTile(tiling) > FEWEST_STAGED ? { ...tiling, rows: rows / 2 } : undefined;
  if (rows > 4) return { ...tiling, rows: 4 };
  if (quads > 1) return { ...tiling, quads: 1 };
  if (steps < 2 * FEWEST_STEPS * splits) return undefined;
  const isFull = across * splits === THREADS;
  if (isFull && across === 1) return undefined;
  return { ...tiling, isStaged: false, splits: 2 * splits, across: isFull ? across / 2 : across };
}

export function tilingFor(layer: MatrixLayer, pixels: number, { style, isHalf }: Form, isCostly: boolean): Tiling {
  const wanted: Style = STYLES[style];
  const [steps, width] = [quadsIn(layer.input.channels / layer.groups), quadsIn(layer.output.channels / layer.groups)];
  const quads = width > MOST_ACROSS ? wanted.quads : 1;
  const across = Math.min(MOST_ACROSS, 2 ** Math.ceil(Math.log2(width)));
  const isStaged = isCostly || (wanted.isStaged && steps >= STAGED_STEPS && pixels > 1);
  const mostRows = isStaged ? (MOST_STAGED * across) / THREADS : pixels > 1 ? Infinity : 1;
  const rows = Math.min(wanted.rows, mostRows);
  // Whole numbers of 8 bits would overflow float16.
  let tiling: Tiling = { rows, quads, across, splits: 1, isStaged, isHalf: isHalf && !layer.bytes };
  while (workgroupsFor(layer, tiling, pixels) < wanted.workgroups) {
    const smaller = shrink(tiling, steps, isCostly);
    if (!smaller) break;
    tiling = smaller;
  }
  return tiling;
}
