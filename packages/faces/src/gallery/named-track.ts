import type { Face } from '../result';
import type { EmbeddedFace } from './embedding';
import type { Match } from './match';

export type View = Pick<Face, 'embedding' | 'space' | 'quality'>;

/** A `Gallery`, a `Matcher` or a `serverGallery`. Frames never wait for an async `identify`. */
export interface Identifier {
  identify(face: EmbeddedFace): Match | null | Promise<Match | null>;
  /** Without this, the gallery is polled for changes. */
  onChange?(listener: () => void): () => void;
}

type Answer = Match | null;

const VIEWS_KEPT = 6;

/** The latest views of one tracked face, and the name that a gallery gives them. */
export class NamedTrack {
  views: View[] = [];
  match: Match | null = null;
  /** The views, or the gallery, have changed since `match` was decided. */
  isStale = false;
  readonly #gallery: Identifier;
  readonly #agree: number;
  readonly #onFailure: (error: unknown) => void;
  /** One for each view. */
  #answers: Answer[] = [];
  #pending: 'all' | 'one' | undefined;
  #checks = 0;

  constructor(gallery: Identifier, agree: number, onFailure: (error: unknown) => void) {
    this.#gallery = gallery;
    this.#agree = agree;
    this.#onFailure = onFailure;
  }

  get isPending(): boolean {
    return this.isStale || this.#pending === 'all';
  }

  add(view: View): void {
    this.views = [...this.views, view].slice(-VIEWS_KEPT);
    this.isStale = true;
  }

  /** Decides the name afresh, if it is stale. */
  update(): void {
    if (!this.isStale || this.#pending) return;
    this.isStale = false;
    this.#identify('all', this.views, (answers) => {
      this.#answers = answers;
      this.match = vote(answers, this.#agree, this.match?.name);
    });
  }

  /** Polls the gallery for changes, by identifying one view again. The views take turns. */
  check(): void {
    if (this.isStale || this.#pending || this.views.length === 0) return;
    const place = this.#checks++ % this.views.length;
    this.#identify('one', [this.views[place] as View], ([answer]) => {
      const before = this.#answers[place];
      this.isStale ||= answer?.name !== before?.name || answer?.similarity !== before?.similarity;
      this.update();
    });
  }

  #identify(what: 'all' | 'one', views: View[], take: (answers: Answer[]) => void): void {
    const answers = views.map((view) => this.#gallery.identify(view));
    if (answers.some((answer) => answer instanceof Promise)) void this.#await(what, Promise.all(answers), take);
    else take(answers as Answer[]);
  }

  async #await(what: 'all' | 'one', pending: Promise<Answer[]>, take: (answers: Answer[]) => void): Promise<void> {
    this.#pending = what;
    try {
      const answers = await pending;
      this.#pending = undefined;
      take(answers);
    } catch (error) {
      this.#pending = undefined;
      this.isStale ||= what === 'all';
      this.#onFailure(error);
    }
  }
}

/** The name with the most views, if it has enough. A name that is held already needs only one, so it does not flicker. */
function vote(matches: Answer[], agree: number, held: string | undefined): Answer {
  const named = matches.filter((match) => match !== null).sort((a, b) => b.similarity - a.similarity);
  const votesFor = ({ name }: Match): number => named.filter((match) => match.name === name).length;
  const [leader] = named.toSorted((a, b) => votesFor(b) - votesFor(a));
  return leader && votesFor(leader) >= agree ? leader : (named.find(({ name }) => name === held) ?? null);
}
