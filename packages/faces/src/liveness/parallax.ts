// As a head turns, each point slides sideways by its own depth. Paper bends about lines only, so it cannot bring the
// nose forward and leave all around it behind. The mesh cannot tell the two apart: its model knows what heads are
// like, and moves the nose of a bent print as a real one would move. So the motion is fitted to the pixels themselves.
import type { MeshPoint } from '../mesh/types';
import type { Head } from './head';
import { improve, likeliest, type Motion, type Pair } from './motion';
import { creasesOf, fitSheet, samplesOf, TERMS } from './sheet';
import { type Texture, textureOf } from './texture';

/** The fit goes from coarse detail to fine. */
const BLURS = [2, 1, 0];
/** Both lie between what real heads gave, and rendered prints of people whom the accuracy tests leave out. */
const [MIN_AMOUNT, MIN_EXPLAINED] = [0.3, 0.002];

export interface Parallax {
  /** How far the face's relief slid: 1 as far as a head's would in this turn, and 0 as on paper. */
  amount: number;
  /** How much of the difference between the two crops that explains, beyond what a creased sheet does, up to 1. */
  explained: number;
}

const sine = (degrees: number): number => Math.sin((degrees * Math.PI) / 180);

/** Gives a function that measures the parallax between this view of a face and a turned one. */
export function parallaxFrom(start: Head): (turned: Head) => Parallax {
  const { grid, points, indices } = samplesOf(start.mesh);
  const creases = creasesOf(grid);
  const textures = BLURS.map((radius) => textureOf(start.crop, radius));
  return ({ mesh, crop, turn, nod }) => {
    const expected = -sine(turn - start.turn);
    const moved = indices.map((at) => mesh[at] as MeshPoint);
    // Halfway between paper and a head.
    const face = { depths: grid.map(({ relief }) => relief), slide: expected / 2 };
    const head: Motion = {
      x: fitSheet(points, TERMS.x, ({ relief }, at) => (moved[at] as MeshPoint).x - expected * relief),
      y: fitSheet(points, TERMS.y, (_, at) => (moved[at] as MeshPoint).y),
      shapes: [face],
      slant: sine(nod - start.nod) / expected,
    };
    const pairs = BLURS.map((radius, at): Pair => [textures[at] as Texture, textureOf(crop, radius)]);
    for (const pair of pairs) improve(head, grid, pair);
    if (face.slide / expected < MIN_AMOUNT / 2) return { amount: face.slide / expected, explained: 0 };

    // A crease across the face also brings the nose forward. The head is given the same one, and must show more.
    const finest = pairs.at(-1) as Pair;
    const paper: Motion = { ...head, shapes: [] };
    improve(paper, grid, finest);
    const depths = likeliest(creases, paper, grid, finest);
    for (const { shapes } of [paper, head]) shapes.push({ depths, slide: 0 });
    const asPaper = improve(paper, grid, finest);
    improve(head, grid, finest);
    const asHead = improve(head, grid, finest);
    return { amount: face.slide / expected, explained: 1 - asHead / asPaper };
  };
}

export const showsDepth = ({ amount, explained }: Parallax): boolean =>
  amount >= MIN_AMOUNT && explained >= MIN_EXPLAINED;
