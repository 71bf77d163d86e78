import { similarity } from '@inferloom/search/similarity';
import type { View } from '../gallery/named-track';
import { pairThreshold } from '../gallery/thresholds';
import type { LivenessFace } from './types';

/** A blurred or turned view may be unlike its own person. The tracker takes three at a time. */
const MAX_POOR_MISMATCHES = 2;

const isGood = ({ quality }: View): boolean => quality.flags.length === 0;

/** The tracked person who takes the check, and the one view of them that all others must match. */
export class Person {
  readonly id: number | null;
  view: View | undefined;
  #mismatches = 0;

  /** `nameFaces` keeps a track's earlier views, which spares a check that starts late the wait for a new one. */
  constructor({ id, views = [] }: LivenessFace & { views?: View[] }) {
    this.id = id;
    this.view = views.findLast(isGood) ?? views.at(-1);
  }

  /** Takes the next frame's face. False if it is someone else's. */
  recognises({ id, embedding, space, quality }: LivenessFace): boolean {
    if (id !== this.id) return false;
    if (!embedding || !space || !quality) return true;
    const view = { embedding, space, quality };
    // For an embedder that is not known, the tracker has compared them by its own `threshold`.
    const least = pairThreshold(space) ?? -1;
    if (this.view && (this.view.space !== space || similarity(this.view.embedding, embedding) < least))
      return !isGood(view) && ++this.#mismatches <= MAX_POOR_MISMATCHES;
    this.#mismatches = 0;
    // A good view is never replaced, so that the person cannot drift into another.
    if (!this.view || quality.flags.length < this.view.quality.flags.length) this.view = view;
    return true;
  }
}
