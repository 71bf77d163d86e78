import { similarity } from '@inferloom/search/similarity';
import type { View } from '../gallery/named-track';
import { pairThreshold } from '../gallery/thresholds';
import type { LivenessFace } from './types';

/** A blurred, turned or badly aligned view may be unlike its own person. The tracker takes three at a time. */
const MAX_MISMATCHES = 2;

type Verdict = 'same' | 'in-doubt' | 'other';

const isGood = ({ quality }: View): boolean => quality.flags.length === 0;

/** The tracked person who takes the check, and the one view of them that all others must match. */
export class Person {
  id: number | null;
  view: View | undefined;
  #mismatches = 0;
  #verdict: Verdict = 'same';

  /** `nameFaces` keeps a track's earlier views, which spares a check that starts late the wait for a new one. */
  constructor({ id, views = [] }: LivenessFace & { views?: View[] }) {
    this.id = id;
    this.view = views.findLast(isGood) ?? views.at(-1);
  }

  /**
   * Takes the next frame's face. A turn can break a track, so a new id is in doubt until an embedding matches. So is a
   * face whose good view does not match.
   */
  judge({ id, embedding, space, quality }: LivenessFace): Verdict {
    if (id !== null && embedding && space && quality) this.#compare(id, { embedding, space, quality });
    return id !== this.id && this.#verdict === 'same' ? 'in-doubt' : this.#verdict;
  }

  #compare(id: number, view: View): void {
    // For an embedder that is not known, the tracker has compared them by its own `threshold`.
    const least = pairThreshold(view.space) ?? (id === this.id ? -1 : Number.POSITIVE_INFINITY);
    if (this.view && (this.view.space !== view.space || similarity(this.view.embedding, view.embedding) < least)) {
      // Near profile, a person is unlike themselves in view after view.
      if (++this.#mismatches > MAX_MISMATCHES)
        this.#verdict = view.quality.flags.includes('turned') ? 'in-doubt' : 'other';
      else if (isGood(view)) this.#verdict = 'in-doubt';
      return;
    }
    [this.id, this.#mismatches, this.#verdict] = [id, 0, 'same'];
    // A good view is never replaced, so that the person cannot drift into another.
    if (!this.view || view.quality.flags.length < this.view.quality.flags.length) this.view = view;
  }
}
