import { checkOptions } from '@inferloom/core/check-options';
import { failure, InferloomError } from '@inferloom/core/errors';
import type { Outage } from '@inferloom/runtime/offload/request';
import type { TrackedFace } from '../result';
import { type Match, nearestByName } from './match';
import { type Identifier, NamedTrack, type View } from './named-track';

export interface NamedFace extends TrackedFace {
  /** Who it is, once enough views agree. The similarity is the best of theirs. A frame names a person once. */
  match: Match | null;
  /** The track's latest embeddings, which `gallery.enrol` takes. */
  views: View[];
  /** A server's gallery has not yet answered for the latest views, so a `null` match does not mean a stranger. */
  isPending: boolean;
}

/** A frame's outputs with names. Each face keeps what else it has, such as a mesh. */
export type Named<Result extends { faces: TrackedFace[] }> = Omit<Result, 'faces'> & {
  faces: WithName<Result['faces'][number]>[];
};
type WithName<F> = keyof F extends keyof NamedFace ? NamedFace : F & NamedFace;

export interface NamingOptions {
  /** How many views must give the same name: 1 to 3. The default is 3. */
  agree?: number;
  /** Called once for a track, when it gets its name, and again only if that name changes. */
  onNamed?(named: Match & { id: number }): void;
}

interface Track {
  named: NamedTrack;
  announced?: string;
  /** The track that was last nearer to the same person. */
  rival?: Track;
  seen: { frame: number; time: number };
}

/** How often a gallery without `onChange` is polled. */
const CHECK_MS = 200;
/** How long a missed track keeps its name from others: as long as the tracker may take to find it again. */
const RIVAL_FRAMES = 30;
/** How long to wait before retrying a server that is unavailable, unless it asks for longer. */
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
): AsyncGenerator<Named<Result>, void> {
  checkOptions(options, ['agree', 'onNamed']);
  const { agree = 3, onNamed } = options;
  if (![1, 2, 3].includes(agree)) throw failure('invalid-options', `"agree" is ${agree}.`, 'Make it 1, 2 or 3.');
  const tracks = new Map<number, Track>();
  const stopWatching = gallery.onChange?.(() => {
    for (const { named } of tracks.values()) named.isStale = true;
  });
  let [frame, retryAt, checkAt] = [0, 0, 0];
  let fatal: { error: unknown } | undefined;

  function fail(error: unknown): void {
    const { retryAfterMs = 0 } = (error ?? {}) as Outage;
    retryAt = Math.max(retryAt, performance.now() + Math.max(RETRY_MS, retryAfterMs));
    if (!(error instanceof InferloomError && error.code === 'server-unavailable')) fatal = { error };
  }

  function follow({ id, embedding, space, quality }: TrackedFace, seen: Track['seen']): Track | undefined {
    if (id === undefined)
      throw failure(
        'invalid-input',
        'These faces are not tracked.',
        'Create the pipeline from faces({ track: true }).',
      );
    if (id === null) return undefined;
    const track = tracks.get(id) ?? { named: new NamedTrack(gallery, agree, fail), seen };
    tracks.set(id, Object.assign(track, { seen }));
    if (embedding && space && quality) track.named.add({ embedding, space, quality });
    return track;
  }

  function refresh(present: Track[], now: number): void {
    if (now < retryAt) return;
    for (const { named } of present) named.update();
    if (stopWatching || now < checkAt) return;
    checkAt = now + CHECK_MS;
    for (const { named } of present) named.check();
  }

  function name(face: TrackedFace, track: Track | undefined): NamedFace {
    if (!track) return { ...face, match: null, views: [], isPending: false };
    const { views, isPending } = track.named;
    const match = track.rival ? null : track.named.match;
    if (match && match.name !== track.announced) {
      track.announced = match.name;
      onNamed?.({ id: face.id as number, ...match });
    }
    return { ...face, match, views, isPending };
  }

  try {
    for await (const result of results) {
      if (fatal) throw fatal.error;
      // The frames of a file have their own `time`, in seconds, by which the tracker remembers people too.
      const [now, { time }] = [performance.now(), result as { time?: unknown }];
      const seen = { frame: frame++, time: typeof time === 'number' ? time * 1000 : now };
      const followed = result.faces.map((face) => follow(face, seen));
      const present = followed.filter((track) => track !== undefined);
      refresh(present, now);
      findRivals(present);
      const faces = result.faces.map((face, place) => name(face, followed[place]));
      for (const [id, track] of tracks) {
        if (seen.time - track.seen.time > FORGET_MS && seen.frame - track.seen.frame > FORGET_FRAMES) tracks.delete(id);
      }
      yield { ...result, faces } as Named<Result>;
    }
  } finally {
    stopWatching?.();
  }
}

/** Where tracks match one person, only the nearest is named. It keeps the name while it is briefly missed, so that the name does not flicker. */
function findRivals(present: Track[]): void {
  const places = nearestByName(present.map(({ named }) => named.match));
  for (const track of present) {
    const { named, rival, seen } = track;
    const nearest = named.match ? present[places.get(named.match.name) as number] : track;
    const missedFor = rival && rival.named.match?.name === named.match?.name ? seen.frame - rival.seen.frame : 0;
    if (nearest !== track) track.rival = nearest;
    else if (missedFor === 0 || missedFor > RIVAL_FRAMES) track.rival = undefined;
  }
}
