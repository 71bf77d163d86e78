import type { Contents, Person, Photo } from './contents';
import { Matcher } from './matcher';
import type { ThresholdOptions } from './thresholds';

const HEADER = ['space', 'dimensions', 'calibration'] as const;

/** A calibration in the options overrides the stored one. */
export function thresholdsOf({ calibration }: Contents, options: ThresholdOptions): ThresholdOptions {
  return { ...options, calibration: options.calibration ?? calibration };
}

/** The photos of the first that the second does not have. */
function photosOnlyOf(person: Person | undefined, other: Person | undefined): Photo[] {
  const shared = new Set(other?.photos);
  return person?.photos.filter((photo) => !shared.has(photo)) ?? [];
}

/** One matcher that serves both a gallery's stored contents and the drafts of its writes, by applying their differences. */
export class PeopleIndex {
  readonly #options: ThresholdOptions;
  /** Made for the first face to identify. */
  #matcher: Matcher<Photo> | undefined;
  /** What the matcher holds. */
  #held: Contents = { people: new Map() };
  /** The contents of the last `matcherOf` call, and the names edited since. */
  #source: Contents | undefined;
  readonly #edited = new Set<string>();

  constructor(options: ThresholdOptions) {
    this.#options = options;
  }

  /** Call it after each edit of a draft, so that `matcherOf` need compare only those people. */
  noteEdit(names: Iterable<string>): void {
    if (this.#matcher) for (const name of names) this.#edited.add(name);
  }

  /** A matcher of these contents, until the next call; `undefined` while nobody is enrolled. */
  matcherOf(contents: Contents): Matcher<Photo> | undefined {
    const { space, people } = contents;
    if (!space || people.size === 0) return this.clear();
    if (!this.#matcher || HEADER.some((key) => contents[key] !== this.#held[key])) {
      this.clear();
      this.#matcher = new Matcher({ ...thresholdsOf(contents, this.#options), space });
      this.#held = { ...contents, people: new Map() };
    }
    const held = this.#held.people;
    const candidates = contents === this.#source ? [...this.#edited] : [...held.keys(), ...people.keys()];
    const names = new Set(candidates.filter((name) => held.get(name) !== people.get(name)));
    // Removals come first, since a renamed person brings the same photos.
    for (const name of names) for (const id of photosOnlyOf(held.get(name), people.get(name))) this.#matcher.remove(id);
    for (const name of names) {
      const person = people.get(name);
      for (const id of photosOnlyOf(person, held.get(name))) this.#matcher.add({ id, name, ...id });
      if (person) held.set(name, person);
      else held.delete(name);
    }
    this.#source = contents;
    this.#edited.clear();
    return this.#matcher;
  }

  clear(): undefined {
    this.#matcher = undefined;
    this.#held = { people: new Map() };
    this.#source = undefined;
    this.#edited.clear();
  }
}
