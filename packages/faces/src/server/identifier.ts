import { failure } from '@inferloom/core';
import { overloaded, RateLimit, type RequestContext } from '@inferloom/serving';
import pLimit from 'p-limit';
import type { EmbeddedFace } from '../gallery/embedding';
import type { Match } from '../gallery/match';
import { askStore } from './store';

type Matches = (Match | null)[];

/** A gallery of any kind, or a `Matcher`. The routes that manage people need a gallery's other members too. */
export interface ServedGallery {
  identifyAll(faces: readonly EmbeddedFace[]): Matches | Promise<Matches>;
}

export type SentFace = EmbeddedFace & { picture?: unknown };

/** So that one request does not take all of a database's connections. */
const PICTURES_AT_ONCE = 4;

/** Every similarity that a client without an admin token can get comes from here, and counts against its rate. */
export class Identifier {
  readonly #gallery: ServedGallery;
  readonly #perSecond: number;
  readonly #limit: RateLimit | undefined;

  /** A rate of 0 is no limit. */
  constructor(gallery: ServedGallery, perSecond: number) {
    this.#gallery = gallery;
    this.#perSecond = perSecond;
    this.#limit = perSecond > 0 ? new RateLimit(perSecond) : undefined;
  }

  /** Throws if the client may not identify this many faces now. An admin can export them all, and has no limit. */
  checkRate(request: RequestContext, count: number): void {
    const waitMs = request.client.isAdmin || count === 0 ? 0 : this.#limit?.waitMs(request.client.key, count);
    if (!waitMs) return;
    request.retryAfterMs = waitMs;
    const remedy = "Wait for Retry-After, or raise the server's --identify-rate.";
    throw overloaded(`This client may identify ${this.#perSecond} faces a second, and has used that up.`, remedy);
  }

  /** The matches of each picture's faces. A person is named once in a picture. */
  async identify(request: RequestContext, pictures: EmbeddedFace[][]): Promise<Matches[]> {
    const count = pictures.reduce((sum, faces) => sum + faces.length, 0);
    if (count === 0) return pictures.map(() => []);
    this.checkRate(request, count);
    this.#limit?.spend(request.client.key, count);
    const queue = pLimit(PICTURES_AT_ONCE);
    const all = (): Promise<Matches[]> => queue.map(pictures, (faces) => this.#gallery.identifyAll(faces));
    return askStore(request, all).finally(queue.clearQueue);
  }

  /** Faces with the same `picture` are named together. Any other stands alone. */
  async identifyByPicture(request: RequestContext, faces: SentFace[]): Promise<Matches> {
    const pictures = new Map<unknown, number[]>();
    for (const [place, face] of faces.entries()) {
      const picture = face?.picture ?? Symbol();
      if (typeof picture === 'object' || typeof picture === 'boolean')
        throw failure('invalid-input', `faces[${place}].picture is neither a number nor text.`, 'Give one of those.');
      if (!pictures.get(picture)?.push(place)) pictures.set(picture, [place]);
    }
    const groups = [...pictures.values()];
    const found = await this.identify(
      request,
      groups.map((places) => places.map((place) => faces[place] as SentFace)),
    );
    const matches: Matches = faces.map(() => null);
    for (const [group, places] of groups.entries()) {
      for (const [i, place] of places.entries()) matches[place] = found[group]?.[i] ?? null;
    }
    return matches;
  }
}
