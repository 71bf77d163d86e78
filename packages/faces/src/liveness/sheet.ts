// The middle of a frontal face, split into what a sheet of paper can be and what only a head has.
import { dot } from '@inferloom/search/similarity';
import type { Point } from '@inferloom/vision/pixels/warp';
import type { MeshPoint } from '../mesh/types';
import { LeastSquares } from './least-squares';

/** From the brows to below the lips and from eye to eye, in a crop's pixels from the tip of the nose. */
const REGION = { side: 25, up: 30, down: 32, spacing: 2.25 };
/** A crease may miss the tip of the nose by about this part of `side`. */
const CREASE = 0.2;
const NOSE_TIP = 4;

export interface Sample extends Point {
  /** Wherever a sheet takes this point, its new x and y are each a weighted sum of these. */
  terms: Float64Array;
  /** The part of its depth that no sheet has. */
  relief: number;
}

/** These follow a sheet that is moved, tilted or curved any way, or creased at or near the nose. */
function termsOf(x: number, y: number): Float64Array {
  const [left, right] = [Math.abs(x + CREASE), Math.abs(x - CREASE)];
  return Float64Array.of(1, x, y, x * y, x * x, y * y, Math.abs(x), x ** 3, left, right, left * y, right * y);
}
/** A sideways turn moves points little up or down, so the first few terms do for y. */
export const TERMS = { x: 12, y: 7 };

export function fitSheet(
  samples: Sample[],
  count: number,
  targetOf: (sample: Sample, at: number) => number,
): Float64Array {
  const fit = new LeastSquares(count, 0.001);
  for (const [at, sample] of samples.entries()) fit.add(sample.terms.subarray(0, count), targetOf(sample, at));
  return fit.solve();
}

function depthAt(mesh: MeshPoint[], x: number, y: number): number {
  let [sum, total] = [0, 0];
  for (const point of mesh) {
    const nearness = 1 / ((point.x - x) ** 2 + (point.y - y) ** 2 + 2);
    const weight = nearness * nearness * nearness;
    sum += weight * point.z;
    total += weight;
  }
  return sum / total;
}

/** A grid over the region, and the mesh's own points in it with their `indices`. */
export function samplesOf(mesh: MeshPoint[]): { grid: Sample[]; points: Sample[]; indices: number[] } {
  const { side, up, down, spacing } = REGION;
  const nose = mesh[NOSE_TIP] as MeshPoint;
  const sampleAt = ({ x, y, z }: MeshPoint): Sample => ({
    x,
    y,
    terms: termsOf((x - nose.x) / side, (y - nose.y) / side),
    relief: z,
  });
  const grid: Sample[] = [];
  for (let y = nose.y - up; y <= nose.y + down; y += spacing)
    for (let x = nose.x - side; x <= nose.x + side; x += spacing) grid.push(sampleAt({ x, y, z: depthAt(mesh, x, y) }));
  const indices = mesh.flatMap(({ x, y }, at) =>
    Math.abs(x - nose.x) <= side && y >= nose.y - up && y <= nose.y + down ? at : [],
  );
  const points = indices.map((at) => sampleAt(mesh[at] as MeshPoint));
  const sheet = fitSheet(grid, TERMS.x, ({ relief }) => relief);
  for (const sample of [...grid, ...points]) sample.relief -= dot(sheet, sample.terms);
  return { grid, points, indices };
}

/** In how many directions a crease is tried, and how far from the tip of the nose, in parts of the region's side. */
const [DIRECTIONS, OFFSETS] = [12, [-0.4, -0.2, 0, 0.2, 0.4]];

/** For each line that paper may be creased along, the depth that this adds at each sample, beyond the sheet's terms. */
export function creasesOf(grid: Sample[]): number[][] {
  return Array.from({ length: DIRECTIONS }, (_, at) => (Math.PI * at) / DIRECTIONS).flatMap((angle) => {
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    return OFFSETS.map((offset) => {
      const depths = grid.map(
        ({ terms }) => REGION.side * Math.abs(cos * (terms[1] as number) + sin * (terms[2] as number) - offset),
      );
      const sheet = fitSheet(grid, TERMS.x, (_, at) => depths[at] as number);
      return grid.map(({ terms }, at) => (depths[at] as number) - dot(sheet, terms));
    });
  });
}
