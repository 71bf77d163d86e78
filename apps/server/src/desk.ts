import { failure } from '@inferloom/core/errors';
import type { EmbeddedFace } from '@inferloom/faces/gallery/embedding';
import type { Match } from '@inferloom/faces/gallery/match';
import type { Dialect } from './dialect';
import type { Observers, RequestRecord } from './events';
import { type DeferredResult, Exchange } from './exchange';
import type { Limits } from './limits';
import type { Registry } from './registry';
import { Room } from './room';

/** A `Gallery` or a `Matcher`. */
export interface ServedGallery {
  identifyAll(faces: readonly EmbeddedFace[]): (Match | null)[];
}

interface Settings extends Pick<Observers, 'onRequest'> {
  limits: Limits;
  tokens?: readonly string[];
  gallery?: ServedGallery;
}

/** Takes as long for a token that is nearly right as for any other of its length. */
function isSame(given: string, token: string): boolean {
  let difference = given.length ^ token.length;
  for (let i = 0; i < given.length; i++) difference |= given.charCodeAt(i) ^ token.charCodeAt(i % token.length);
  return difference === 0;
}

/** What every protocol shares: who may come in, how much is held at once, and the way to the pipelines. */
export class Desk {
  readonly registry: Registry;
  readonly limits: Limits;
  readonly room: Room;
  readonly gallery: ServedGallery | undefined;
  dialect: Dialect = {};
  readonly #settings: Settings;
  #inHand = 0;
  #isDraining = false;
  #onIdle: (() => void) | undefined;

  constructor(registry: Registry, settings: Settings) {
    this.registry = registry;
    this.limits = settings.limits;
    this.room = new Room(settings.limits.maxHeldBytes);
    this.gallery = settings.gallery;
    this.#settings = settings;
  }

  get isReady(): boolean {
    return !this.#isDraining && this.registry.isReady;
  }

  get needsToken(): boolean {
    return Boolean(this.#settings.tokens?.length);
  }

  /** Starts a request's clock. Its `close` must be called, whatever comes of it. */
  open(arrival: DeferredResult): Exchange {
    this.#inHand++;
    return new Exchange(this, arrival);
  }

  /** Throws unless a request with this `Authorization` header may come in now. */
  admit(authorisation: string | null | undefined): void {
    if (this.needsToken) {
      const given = /^bearer +(\S+)$/i.exec(authorisation?.trim() ?? '')?.[1];
      if (!given || !this.#settings.tokens?.some((token) => isSame(given, token))) {
        const reason = given ? 'The token is not accepted.' : 'The server needs a token.';
        throw failure('unauthorised', reason, 'Send "Authorization: Bearer TOKEN"; in a page, give "server.token".');
      }
    }
    if (this.#isDraining) throw failure('server-unavailable', 'The server is stopping.', 'Try again shortly.');
  }

  finish(record: RequestRecord): void {
    if (--this.#inHand === 0) this.#onIdle?.();
    this.#settings.onRequest?.(record);
  }

  withMatches(outputs: Record<string, unknown>): Record<string, unknown> {
    const { gallery } = this;
    if (!gallery || !Array.isArray(outputs.faces)) return outputs;
    const matches = gallery.identifyAll(outputs.faces.filter((face) => face?.embedding));
    const faces = outputs.faces.map((face) => (face?.embedding ? { ...face, match: matches.shift() } : face));
    return { ...outputs, faces };
  }

  /** Refuses new requests, and resolves when those in hand have been answered. Their deadlines bound the wait. */
  async drain(): Promise<void> {
    this.#isDraining = true;
    if (this.#inHand === 0) return;
    await new Promise<void>((resolve) => {
      this.#onIdle = resolve;
    });
  }
}
