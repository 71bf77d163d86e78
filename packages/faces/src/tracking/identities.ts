import { similarity } from '@inferloom/search/similarity';
import { matchGreedily } from '@inferloom/vision/boxes/match-greedily';
import { pairThreshold } from '../gallery/thresholds';
import { VIEWS_AT_A_TIME } from './segments';

/** Someone who has been gone for this long, and this many frames, comes back with a new id. */
const [MEMORY_MS, MEMORY_FRAMES] = [3000, 30];
/** If no embedding has come by then, a face stops waiting for one. */
const [WAIT_MS, WAIT_FRAMES] = [3000, 30];
const VIEWS_KEPT = 6;

interface FrameTime {
  frame: number;
  time: number;
}

interface View {
  embedding: Float32Array;
  space?: string | null;
  quality?: { flags: string[] } | null;
}

interface Observed {
  segment: number;
  /** Set on the frames that bring a new embedding. */
  view?: View;
}

interface Identity {
  id: number;
  views: View[];
  /** Its first good views. Later ones are compared with these, so that the identity cannot drift to another person. */
  anchors: View[];
  seen: FrameTime;
}

interface TrackedSegment {
  identity?: Identity;
  /** Its views are buffered here until it has an id. */
  views: View[];
  began: FrameTime;
  seen: FrameTime;
}

const isPast = (then: FrameTime, now: FrameTime, ms: number, frames: number): boolean =>
  now.time - then.time > ms && now.frame - then.frame > frames;

const isGood = ({ quality }: View): boolean => !quality?.flags.length;

const bestOf = (some: View[], others: View[]): number =>
  Math.max(...some.flatMap((view) => others.map((other) => similarity(view.embedding, other.embedding))));

/** Joins segments into people. Only matching embeddings pass an id to a new segment. */
export class Identities {
  readonly #followed = new Map<number, TrackedSegment>();
  readonly #threshold: number | undefined;
  #identities: Identity[] = [];
  #lastId: number;

  constructor(firstId: number, threshold: number | undefined) {
    this.#lastId = firstId - 1;
    this.#threshold = threshold;
  }

  /** The id of each face, or `null` while it may still be someone who has just gone. */
  update(faces: Observed[], now: FrameTime): { id: number | null; view?: View }[] {
    this.#forget(now);
    const present = faces.map((face) => this.#observe(face, now));
    const here = new Set(present.map(({ identity }) => identity));
    const gone = this.#identities.filter(
      (identity) => !here.has(identity) && identity.views.length > 0 && this.#thresholdOf(identity) !== undefined,
    );
    const unassigned = present.filter(({ identity }) => !identity);
    const returned = matchGreedily(unassigned, gone, (followed, identity) => this.#match(followed, identity));

    for (const followed of unassigned) {
      const isStranger =
        gone.length === returned.size ||
        followed.views.length >= VIEWS_AT_A_TIME ||
        isPast(followed.began, now, WAIT_MS, WAIT_FRAMES);
      const identity = returned.get(followed) ?? (isStranger ? this.#create(now) : undefined);
      if (!identity) continue;
      // The segment that had this id may reappear, and must then be matched again.
      for (const other of this.#followed.values())
        if (other.identity === identity) Object.assign(other, { identity: undefined, began: now });
      followed.identity = identity;
    }
    return present.map((followed) => settle(followed, now));
  }

  #observe({ segment, view }: Observed, now: FrameTime): TrackedSegment {
    const followed = this.#followed.get(segment) ?? { views: [], began: now, seen: now };
    this.#followed.set(segment, followed);
    followed.seen = now;
    if (!view) return followed;
    if (followed.identity && this.#contradicts(view, followed.identity)) {
      followed.identity = this.#create(now);
      followed.views = [];
    }
    followed.views.push(view);
    return followed;
  }

  #contradicts(view: View, { anchors }: Identity): boolean {
    const least = this.#threshold ?? pairThreshold(view.space ?? '');
    return least !== undefined && isGood(view) && anchors.length > 0 && bestOf([view], anchors) < least;
  }

  #thresholdOf({ views }: Identity): number | undefined {
    const pair = pairThreshold(views[0]?.space ?? '');
    // Views that are seconds apart are far more alike than two photos, and a mistake here gives someone another person's name.
    return this.#threshold ?? (pair === undefined ? undefined : pair + (1 - pair) / 4);
  }

  #match({ views }: TrackedSegment, identity: Identity): number | undefined {
    const best = bestOf(views, [...identity.anchors, ...identity.views]);
    return best >= (this.#thresholdOf(identity) as number) ? best : undefined;
  }

  #create(seen: FrameTime): Identity {
    const identity = { id: ++this.#lastId, views: [], anchors: [], seen };
    this.#identities.push(identity);
    return identity;
  }

  #forget(now: FrameTime): void {
    const isOld = ({ seen }: { seen: FrameTime }): boolean => isPast(seen, now, MEMORY_MS, MEMORY_FRAMES);
    this.#identities = this.#identities.filter((identity) => !isOld(identity));
    for (const [segment, followed] of this.#followed) if (isOld(followed)) this.#followed.delete(segment);
  }
}

function settle({ identity, views }: TrackedSegment, now: FrameTime): { id: number | null; view?: View } {
  if (!identity) return { id: null };
  const view = views.shift();
  if (view) identity.views = [...identity.views, view].slice(-VIEWS_KEPT);
  if (view && isGood(view) && identity.anchors.length < VIEWS_AT_A_TIME) identity.anchors.push(view);
  identity.seen = now;
  return { id: identity.id, view };
}
