// Fits the motion between a frontal crop and a turned one to their pixels.
import { dot } from '@inferloom/search/similarity';
import { LeastSquares } from './least-squares';
import { type Sample, TERMS } from './sheet';
import type { Texture } from './texture';

const STEPS = 6;
const DAMPING = 0.3;
/** Noise in the gradients makes each step too short. */
const STRIDE = 1.5;
/** A larger difference between two textures counts for less and less. */
const OUTLIER = 1.2;

export interface Motion {
  /** A sheet's weights. */
  x: Float64Array;
  y: Float64Array;
  /** Each gives every sample a depth beyond the sheet's, and says how far it slides sideways for a pixel of that. */
  shapes: { depths: number[]; slide: number }[];
  /** How far a sample slides down for each pixel sideways, since a head that turns also nods. */
  slant: number;
}

export type Pair = [frontal: Texture, turned: Texture];

/** What a motion leaves unexplained at each sample, and the turned texture's slopes there. */
function compare(motion: Motion, grid: Sample[], [from, to]: Pair) {
  return grid.map(({ x, y, terms }, at) => {
    const shift = motion.shapes.reduce((sum, { depths, slide }) => sum + slide * (depths[at] as number), 0);
    const u = dot(motion.x, terms) + shift;
    const v = dot(motion.y, terms) + motion.slant * shift;
    const difference = from(x, y) - to(u, v);
    // Cauchy's loss, since eyes move, glasses glint and the nose hides a cheek.
    const excess = 1 + (difference / OUTLIER) ** 2;
    const weight = 1 / Math.sqrt(excess);
    const across = weight * (to(u + 0.5, v) - to(u - 0.5, v));
    const down = weight * (to(u, v + 0.5) - to(u, v - 0.5));
    return { terms, excess, left: weight * difference, across, down, along: across + motion.slant * down };
  });
}

/** Improves a motion by Gauss-Newton steps, and gives its error before the last. */
export function improve(motion: Motion, grid: Sample[], pair: Pair): number {
  const first = TERMS.x + TERMS.y;
  const row = new Float64Array(first + motion.shapes.length);
  let error = 0;
  for (let count = 0; count < STEPS; count++) {
    const fit = new LeastSquares(row.length, DAMPING);
    error = 0;
    for (const [at, { terms, excess, left, across, down, along }] of compare(motion, grid, pair).entries()) {
      for (let i = 0; i < TERMS.x; i++) row[i] = across * (terms[i] as number);
      for (let i = 0; i < TERMS.y; i++) row[TERMS.x + i] = down * (terms[i] as number);
      for (const [i, { depths }] of motion.shapes.entries()) row[first + i] = along * (depths[at] as number);
      fit.add(row, left);
      error += Math.log(excess);
    }
    const step = fit.solve().map((each) => STRIDE * each);
    for (const [i, shape] of motion.shapes.entries()) shape.slide += step[first + i] as number;
    motion.x = motion.x.map((weight, i) => weight + (step[i] as number));
    motion.y = motion.y.map((weight, i) => weight + (step[TERMS.x + i] as number));
  }
  return error;
}

/** The one of these `depths` whose sliding would explain the most of what a motion leaves. */
export function likeliest(choices: number[][], motion: Motion, grid: Sample[], pair: Pair): number[] {
  const samples = compare(motion, grid, pair);
  const gains = choices.map((depths) => {
    let [agreement, power] = [0, DAMPING];
    samples.forEach(({ left, along }, at) => {
      const change = along * (depths[at] as number);
      agreement += change * left;
      power += change * change;
    });
    return agreement ** 2 / power;
  });
  return choices[Math.max(0, gains.indexOf(Math.max(...gains)))] as number[];
}
