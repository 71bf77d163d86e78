import { checkOptions } from '@inferloom/core/check-options';
import { failure, InferloomError } from '@inferloom/core/errors';
import type { Face, TrackedFace } from '../preset';
import type { EmbeddedFace } from './embedding';
import type { Match } from './matcher';

export type View = Pick<Face, 'embedding' | 'space' | 'quality'>;

export interface NamedFace extends TrackedFace {
  /** Who it is, once enough views agree. The similarity is the best of theirs. */
  match: Match | null;
  /** The track's latest embeddings, which `gallery.enrol` takes. */
  views: View[];
  /** A server's gallery has not yet answered for the latest views, so a `null` match does not mean a stranger. */
  isPending: boolean;
}

/** A `Gallery`, a `Matcher` or a `serverGallery`. No frame waits for one that answers later. */
export interface Identifier {
  identify(face: EmbeddedFace): Match | null | Promise<Match | null>;
  onChange?(listener: () => void): () => void;
}

export interface NamingOptions {
  /** How many views must give the same name: 1 to 3. The default is 3. */
  agree?: number;
  /** Called once for a track, when it gets its name, and again only if that name changes. */
  onNamed?(named: Match & { id: number }): void;
}

interface Track {
  views: View[];
  match: Match | null;
  /** The views, or the gallery, have changed since `match` was decided. */
  isStale: boolean;
  isAsking: boolean;
  announced?: string;
  seen: { frame: number; time: number };
}

const VIEWS_KEPT = 6;
/** How long a server that is out is left alone. */
const RETRY_MS = 1000;
/** Longer than the tracker remembers anyone. */
const [FORGET_MS, FORGET_FRAMES] = [10_000, 100];

/**
 * Adds names from a gallery to a stream of tracked faces.
 *
 * @example
 * const pipeline = await createPipeline(faces({ track: true }));
 * for await (const { faces } of nameFaces(pipeline.stream(video), gallery)) draw(faces);
 */
export async function* nameFaces<Result extends { faces: TrackedFace[] }>(
  results: AsyncIterable<Result>,
  gallery: Identifier,
  options: NamingOptions = {},
): AsyncGenerator<Omit<Result, 'faces'> & { faces: NamedFace[] }, void> {
  checkOptions(options, ['agree', 'onNamed']);
  const { agree = 3, onNamed } = options;
  if (![1, 2, 3].includes(agree)) throw failure('invalid-options', `"agree" is ${agree}.`, 'Make it 1, 2 or 3.');
  const tracks = new Map<number, Track>();
  const stopWatching = gallery.onChange?.(() => {
    for (const track of tracks.values()) track.isStale = true;
  });
  let [frame, retryAt] = [0, 0];
  let refusal: { error: unknown } | undefined;

  function identify(track: Track): void {
    const answers = track.views.map((view) => gallery.identify(view));
    const decide = (matches: (Match | null)[]): void => {
      track.match = vote(matches, agree, track.match?.name);
    };
    track.isStale = false;
    const fail = (error: unknown): void => {
      track.isStale = true;
      retryAt = performance.now() + RETRY_MS;
      if (!(error instanceof InferloomError && error.code === 'server-unavailable')) refusal = { error };
    };
    const finish = (): void => {
      track.isAsking = false;
    };
    track.isAsking = answers.some((answer) => answer instanceof Promise);
    if (track.isAsking) void Promise.all(answers).then(decide, fail).finally(finish);
    else decide(answers as (Match | null)[]);
  }

  function name(face: TrackedFace, seen: Track['seen']): NamedFace {
    const { id } = face;
    if (id === undefined)
      throw failure(
        'invalid-input',
        'These faces are not tracked.',
        'Create the pipeline from faces({ track: true }).',
      );
    if (id === null) return { ...face, match: null, views: [], isPending: false };
    const track = tracks.get(id) ?? { views: [], match: null, isStale: false, isAsking: false, seen };
    tracks.set(id, Object.assign(track, { seen }));
    const { embedding, space, quality } = face;
    if (embedding && space && quality) {
      track.views = [...track.views, { embedding, space, quality }].slice(-VIEWS_KEPT);
      track.isStale = true;
    }
    if (track.isStale && !track.isAsking && seen.time >= retryAt) identify(track);
    if (track.match && track.match.name !== track.announced) {
      track.announced = track.match.name;
      onNamed?.({ id, ...track.match });
    }
    return { ...face, match: track.match, views: track.views, isPending: track.isStale || track.isAsking };
  }

  try {
    for await (const result of results) {
      if (refusal) throw refusal.error;
      const seen = { frame: frame++, time: performance.now() };
      const faces = result.faces.map((face) => name(face, seen));
      for (const [id, track] of tracks) {
        if (seen.time - track.seen.time > FORGET_MS && seen.frame - track.seen.frame > FORGET_FRAMES) tracks.delete(id);
      }
      yield { ...result, faces };
    }
  } finally {
    stopWatching?.();
  }
}

/** The name with the most views, if it has enough. A name that is held already needs only one, so it does not flicker. */
function vote(matches: (Match | null)[], agree: number, held: string | undefined): Match | null {
  const named = matches.filter((match) => match !== null).sort((a, b) => b.similarity - a.similarity);
  const votesFor = ({ name }: Match): number => named.filter((match) => match.name === name).length;
  const [leader] = named.toSorted((a, b) => votesFor(b) - votesFor(a));
  return leader && votesFor(leader) >= agree ? leader : (named.find(({ name }) => name === held) ?? null);
}
