import type { Box } from '../pixels/image';
import { hasArea, overlap } from './box';

export interface Scored {
  box: Box;
  score: number;
  class?: number;
}

export interface Suppression {
  maxOverlap: number;
  limit?: number;
  acrossClasses?: boolean;
}

/** Best first. Backends differ in the last digits, so scores equal to five places go by position. */
export function bestFirst(a: Scored, b: Scored): number {
  const rank = ({ score }: Scored): number => Math.round(score * 1e5);
  return rank(b) - rank(a) || Math.round(a.box.y) - Math.round(b.box.y) || a.box.x - b.box.x;
}

/** Greedy non-maximum suppression. Boxes with no area or no finite score are left out. */
export function suppress<T extends Scored>(
  candidates: readonly T[],
  { maxOverlap, limit = Infinity, acrossClasses }: Suppression,
): T[] {
  const kept: T[] = [];
  for (const candidate of candidates
    .filter(({ box, score }) => hasArea(box) && Number.isFinite(score))
    .sort(bestFirst)) {
    if (kept.length >= limit) break;
    const covers = (better: T): boolean =>
      (acrossClasses || better.class === candidate.class) && overlap(better.box, candidate.box) > maxOverlap;
    if (!kept.some(covers)) kept.push(candidate);
  }
  return kept;
}
