import { failure } from '@inferloom/core/errors';
import { toUnit } from '@inferloom/search/embedding';
import type { Contents, Header, Person } from './contents';
import { cosine } from './embedding';
import type { Match } from './match';
import { readName, withoutInvisible } from './names';
import { checkSpace, type ThresholdOptions } from './thresholds';

/** What a write stores: the new header, and each person who differs. One who has gone is `undefined`. */
export interface Change {
  header: Header;
  people: Map<string, Person | undefined>;
}

/** The cosine to the person's nearest photo. */
export function similarityTo({ photos }: Person, embedding: Float32Array): number {
  const probe = toUnit(embedding);
  return photos.reduce((best, photo) => Math.max(best, cosine(probe, toUnit(photo.embedding))), -1);
}

/** People in memory: a whole gallery, or the part of one that an operation needs. */
export class People implements Contents {
  header: Header = {};
  /** The photos in the gallery, also those that are not held here. */
  size = 0;
  /** Rises with each change that is applied. */
  changes = 0;
  readonly #people = new Map<string, Person>();
  readonly #options: ThresholdOptions;
  /** Each person as they were before the edits that are being drafted. */
  #before: Change['people'] | undefined;

  constructor(options: ThresholdOptions) {
    this.#options = options;
  }

  get people(): ReadonlyMap<string, Person> {
    return this.#people;
  }

  /** A calibration in the options overrides the stored one. */
  get thresholds(): ThresholdOptions {
    return { ...this.#options, calibration: this.#options.calibration ?? this.header.calibration };
  }

  /** The name to store under. An imported name keeps its invisible characters, so it is looked for as given first. */
  nameOf(name: string): string {
    return this.#people.has(name) ? name : readName(withoutInvisible(name));
  }

  /** Fails if there is no such person. */
  named(name: string): Person {
    const person = this.#people.get(this.nameOf(name));
    if (person) return person;
    throw failure('unknown-person', `Nobody is enrolled as ${JSON.stringify(name)}.`, 'Use a name from people().');
  }

  /** The `count` nearest people, best first. */
  nearest(embedding: Float32Array, count: number): Match[] {
    return [...this.#people.values()]
      .map((person) => ({ name: person.name, similarity: similarityTo(person, embedding) }))
      .sort((a, b) => b.similarity - a.similarity)
      .slice(0, count);
  }

  /** Fails if the gallery has another space, or other dimensions. */
  checkSpace(subject: string, space: string, dimensions?: number): void {
    checkSpace(space, this.header.space, subject);
    if (!dimensions || dimensions === (this.header.dimensions ?? dimensions)) return;
    const reason = `${subject} has embeddings of ${dimensions} numbers, not ${this.header.dimensions}.`;
    throw failure('space-mismatch', reason, 'Use one embedder for a gallery.');
  }

  /** Adds, replaces or removes a person. */
  set(name: string, person: Person | undefined): void {
    const known = this.#people.get(name);
    if (this.#before && !this.#before.has(name)) this.#before.set(name, known);
    this.size += (person?.photos.length ?? 0) - (known?.photos.length ?? 0);
    if (person) this.#people.set(name, person);
    else this.#people.delete(name);
  }

  apply({ header, people }: Change): void {
    for (const [name, person] of people) this.set(name, person);
    this.header = header;
    this.changes++;
  }

  /** Takes these contents in place of all that it holds. */
  replace({ header, people }: Contents): void {
    const gone = [...this.#people.keys()].filter((name) => !people.has(name));
    this.apply({ header, people: new Map([...gone.map((name) => [name, undefined] as const), ...people]) });
  }

  /** Runs edits, takes them back, and gives what they changed. So no reader sees a change that is not yet stored. */
  draft(edit: () => void): Change | undefined {
    const { header } = this;
    const before: Change['people'] = new Map();
    this.#before = before;
    try {
      edit();
      const names = [...before.keys()].filter((name) => before.get(name) !== this.#people.get(name));
      // Importing nobody into an empty gallery stores it, so that a copy of one has a file too.
      const isSame = this.size === 0 ? this.header === header : this.header.calibration === header.calibration;
      if (names.length === 0 && isSame) return undefined;
      return { header: this.header, people: new Map(names.map((name) => [name, this.#people.get(name)])) };
    } finally {
      this.#before = undefined;
      for (const [name, person] of before) this.set(name, person);
      this.header = header;
    }
  }
}
