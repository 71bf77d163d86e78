// As a head turns, each point slides sideways by its own depth. Paper bends about lines only, so it cannot bring the
// nose forward and leave the eyes and lips behind. The mesh cannot tell the two apart: its model knows what heads are
// like, and moves the nose of a bent print as a real one would move. So the motion is fitted to the pixels themselves.
import { dot } from '@inferloom/search/similarity';
import type { MeshPoint } from '../mesh/types';
import type { Head } from './head';
import { LeastSquares } from './least-squares';
import { fitSheet, type Sample, samplesOf, TERMS } from './sheet';
import { type Texture, textureOf } from './texture';

/** The fit goes from coarse detail to fine, with so many steps at each. */
const BLURS = [2, 1, 0];
const STEPS = 4;
const DAMPING = 0.3;
/** Noise in the gradients makes each step too short. */
const STRIDE = 1.5;
/** A larger difference between two textures counts for less and less. */
const OUTLIER = 0.5;

export interface Parallax {
  /** How far the face's relief slid: 1 as far as a head's would in this turn, and 0 as on paper. */
  amount: number;
  /** How much of the difference between the two crops that explains, beyond what a sheet does, from 0 to 1. */
  explained: number;
}

/** Takes the frontal crop onto the turned one: a sheet's weights for x and y, and how far relief slides sideways. */
interface Motion {
  x: Float64Array;
  y: Float64Array;
  slide: number;
}

type Pair = [frontal: Texture, turned: Texture];

/** One Gauss-Newton step, and the error before it. With `canSlide` false, the motion stays a sheet's. */
function improve(motion: Motion, grid: Sample[], [from, to]: Pair, canSlide: boolean): number {
  const row = new Float64Array(1 + TERMS.x + TERMS.y);
  const fit = new LeastSquares(row.length, DAMPING);
  let error = 0;
  for (const { x, y, terms, relief } of grid) {
    const u = dot(motion.x, terms) + motion.slide * relief;
    const v = dot(motion.y, terms);
    const difference = from(x, y) - to(u, v);
    // Cauchy's loss, since eyes move, glasses glint and the nose hides a cheek.
    const excess = 1 + (difference / OUTLIER) ** 2;
    const weight = 1 / Math.sqrt(excess);
    const across = weight * (to(u + 0.5, v) - to(u - 0.5, v));
    const down = weight * (to(u, v + 0.5) - to(u, v - 0.5));
    row[0] = canSlide ? across * relief : 0;
    for (let i = 0; i < TERMS.x; i++) row[1 + i] = across * (terms[i] as number);
    for (let i = 0; i < TERMS.y; i++) row[1 + TERMS.x + i] = down * (terms[i] as number);
    fit.add(row, weight * difference);
    error += Math.log(excess);
  }
  const step = fit.solve().map((each) => STRIDE * each);
  motion.slide += step[0] as number;
  motion.x = motion.x.map((weight, i) => weight + (step[1 + i] as number));
  motion.y = motion.y.map((weight, i) => weight + (step[1 + TERMS.x + i] as number));
  return error;
}

function improveAll(motion: Motion, grid: Sample[], pair: Pair, canSlide: boolean): number {
  for (let i = 1; i < STEPS; i++) improve(motion, grid, pair, canSlide);
  return improve(motion, grid, pair, canSlide);
}

/** Gives a function that measures the parallax between this view of a face and a turned one. */
export function parallaxFrom(start: Head): (turned: Head) => Parallax {
  const { grid, points, indices } = samplesOf(start.mesh);
  const textures = BLURS.map((radius) => textureOf(start.crop, radius));
  return ({ mesh, crop, turn }) => {
    const expected = -Math.sin(((turn - start.turn) * Math.PI) / 180);
    const moved = indices.map((at) => mesh[at] as MeshPoint);
    const head: Motion = {
      x: fitSheet(points, TERMS.x, ({ relief }, at) => (moved[at] as MeshPoint).x - expected * relief),
      y: fitSheet(points, TERMS.y, (_, at) => (moved[at] as MeshPoint).y),
      // Halfway between paper and a head.
      slide: expected / 2,
    };
    const pairs = BLURS.map((radius, at): Pair => [textures[at] as Texture, textureOf(crop, radius)]);
    for (const pair of pairs) improveAll(head, grid, pair, true);
    const finest = pairs.at(-1) as Pair;
    const asSheet = improveAll({ ...head, slide: 0 }, grid, finest, false);
    const asHead = improveAll(head, grid, finest, true);
    return { amount: head.slide / expected, explained: 1 - asHead / asSheet };
  };
}

/** Both limits lie between what rendered prints and real heads gave, for people whom the accuracy tests leave out. */
export const showsDepth = ({ amount, explained }: Parallax): boolean => amount >= 0.45 && explained >= 0.01;
