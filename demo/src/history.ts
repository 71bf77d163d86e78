// Undo. Each change to the people keeps a copy of those whom it changed, until the page is closed.
import type { Gallery, GalleryData } from 'inferloom/gallery';
import { VisitorError } from './advice';
import { byId } from './dom';
import { keepFocus } from './focus';
import { tell, tellFailure } from './news';

export interface Change {
  /** Follows "Undo", as in "deleting Ada". */
  label: string;
  /** Those in the list whom it may change. The default is anyone. People whom it adds need not be given. */
  names?: string[];
  /** Gives what to tell the visitor. */
  make(): Promise<string>;
}

interface Step {
  label: string;
  names: string[];
  before: GalleryData;
  after: Map<string, string>;
}

const contentsOf = ({ people }: GalleryData): Map<string, string> =>
  new Map(people.map(({ name, thumbnail, photos }) => [name, JSON.stringify([thumbnail, photos])]));

export class History {
  readonly gallery: Gallery;
  readonly #steps: Step[] = [];
  readonly #button = byId('undo-last');
  #queue: Promise<unknown> = Promise.resolve();

  constructor(gallery: Gallery) {
    this.gallery = gallery;
    this.#button.addEventListener('click', this.#undo);
  }

  record({ label, names: given, make }: Change): Promise<void> {
    return this.#inTurn(async () => {
      const [copy, known] = [this.#export(given), new Set(this.#names())];
      const news = await make();
      const added = this.#names().filter((name) => !known.has(name));
      const [before, after] = [contentsOf(copy), contentsOf(this.#export(given && [...given, ...added]))];
      const names = new Set([...before.keys(), ...after.keys()].filter((name) => before.get(name) !== after.get(name)));
      const people = copy.people.filter(({ name }) => names.has(name));
      if (names.size > 0) this.#steps.push({ label, names: [...names], before: { ...copy, people }, after });
      tell(news, names.size > 0 ? this.#undo : undefined);
    });
  }

  readonly #undo = (): void => {
    this.#inTurn(async () => {
      const step = this.#steps.at(-1);
      if (!step) return;
      const now = contentsOf(this.#export(step.names));
      if (step.names.some((name) => now.get(name) !== step.after.get(name))) {
        this.#steps.pop();
        throw new VisitorError(`Another tab has changed that person since, so ${step.label} cannot be undone.`);
      }
      // Changes that are asked for together are stored in one write.
      await Promise.all([
        ...[...now.keys()].map((name) => this.gallery.remove(name)),
        this.gallery.import(step.before),
      ]);
      this.#steps.pop();
      tell(`Undid ${step.label}.`);
    }).catch(tellFailure);
  };

  #names(): string[] {
    return this.gallery.people().map(({ name }) => name);
  }

  #export(names: string[] | undefined): GalleryData {
    const wanted = new Set(names);
    return this.gallery.export(names && this.#names().filter((name) => wanted.has(name)));
  }

  /** One at a time, so that each copy shows the gallery just before its change. */
  #inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#queue.then(work).finally(() => this.#showLast());
    this.#queue = done.catch(() => {});
    return done;
  }

  #showLast(): void {
    const label = this.#steps.at(-1)?.label;
    byId('undo-label').textContent = `Undo ${label ?? ''}`;
    keepFocus(() => {
      this.#button.hidden = !label;
    }, byId('people-title'));
  }
}
