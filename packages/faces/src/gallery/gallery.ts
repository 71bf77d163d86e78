import { failure } from '@inferloom/core/errors';
import {
  addPerson,
  byName,
  type Contents,
  changedPeople,
  claimSpace,
  type Photo,
  personNamed,
  readName,
  readThumbnail,
  removePerson,
} from './contents';
import { cosine, type EmbeddedFace, readFace, toUnit } from './embedding';
import { readEnrolment } from './enrolment';
import { type GalleryData, type ImportRefusal, readImport, toData } from './format';
import { type Match, Matcher } from './matcher';
import { readCalibration, readThresholdOptions } from './options';
import { type OpenStore, StoreQueue } from './store';
import { type Calibration, type ThresholdOptions, thresholdFor } from './thresholds';

export type GalleryOptions = ThresholdOptions;

export interface EnrolledPerson {
  name: string;
  /** How many photos are enrolled. */
  photos: number;
  thumbnail?: string;
}

export interface ImportReport {
  /** The photos that were new. */
  added: number;
  refused: ImportRefusal[];
}

/** People and their embeddings. Once a change's promise resolves, it is stored; if it rejects, nothing has changed. */
export class Gallery {
  readonly #options: GalleryOptions;
  readonly #listeners = new Set<() => void>();
  #queue: StoreQueue | undefined;
  #contents: Contents = { people: new Map() };
  /** Made for the first face to identify. */
  #matcher: Matcher<Photo> | undefined;

  private constructor(options: GalleryOptions) {
    this.#options = readThresholdOptions(options);
  }

  /** @internal */
  static async open(openStore: OpenStore, options: GalleryOptions): Promise<Gallery> {
    const gallery = new Gallery(options);
    // If someone else damages the store, the last good contents stay in use, and the next write reports it.
    const store = await openStore(() => gallery.#queue?.read().catch(() => {}));
    gallery.#queue = new StoreQueue(store, (contents) => gallery.#adopt(contents));
    try {
      await gallery.#queue.read();
    } catch (thrown) {
      await gallery.close();
      throw thrown;
    }
    return gallery;
  }

  /** The embedding space of everyone here. An empty gallery has none, and takes that of its first face. */
  get space(): string | undefined {
    return this.#contents.space;
  }

  /** The cosine that `identify` asks for at the present size; `undefined` while nobody is enrolled. */
  get threshold(): number | undefined {
    return this.#currentMatcher()?.threshold;
  }

  /** Everyone, ordered by name. */
  people(): EnrolledPerson[] {
    return byName(this.#contents).map(({ photos, ...person }) => ({ ...person, photos: photos.length }));
  }

  /** Adds photos of one person, who may be here already. If one of the faces is flagged, none is added. */
  async enrol(
    name: string,
    faces: EmbeddedFace | readonly EmbeddedFace[] | undefined,
    options?: { thumbnail?: string },
  ): Promise<void> {
    const { space, dimensions, photos } = readEnrolment(faces);
    const person = { name: readName(name), thumbnail: readThumbnail(options?.thumbnail), photos };
    await this.#open().write((draft) => {
      claimSpace(draft, 'The face', space, dimensions);
      addPerson(draft, person);
    });
  }

  /** Whose face this is, or `null` for a stranger. */
  identify(face: EmbeddedFace): Match | null {
    this.#open();
    const matcher = this.#currentMatcher();
    if (!matcher) readFace(face, this.space);
    return matcher?.identify(face) ?? null;
  }

  /** The match if the face is that person's, or else `null`. The threshold allows for their photos alone. */
  verify(name: string, face: EmbeddedFace): Match | null {
    this.#open();
    const person = personNamed(this.#contents, readName(name));
    const { space, embedding } = readFace(face, this.space, this.#contents.dimensions);
    const probe = toUnit(embedding);
    const similarity = person.photos.reduce(
      (best, photo) => Math.max(best, cosine(probe, toUnit(photo.embedding))),
      -1,
    );
    const threshold = thresholdFor(space, person.photos.length, this.#thresholds());
    return similarity >= threshold ? { name: person.name, similarity } : null;
  }

  /** Refuses a name that someone else has, since two people who are merged cannot be parted. */
  async rename(from: string, to: string): Promise<void> {
    const [oldName, name] = [readName(from), readName(to)];
    await this.#open().write((draft) => {
      const person = personNamed(draft, oldName);
      if (name === oldName) return;
      if (draft.people.has(name)) {
        throw failure('name-taken', `Someone is already enrolled as ${JSON.stringify(name)}.`, 'Choose another name.');
      }
      draft.people.set(name, { ...person, name }).delete(oldName);
    });
  }

  /** Says whether there was such a person. */
  async remove(name: string): Promise<boolean> {
    const key = readName(name);
    return this.#open().write((draft) => removePerson(draft, key));
  }

  /** Stores what `calibrate` measured, for everyone who opens this gallery. */
  async setCalibration(given: Calibration): Promise<void> {
    const calibration = readCalibration(given);
    await this.#open().write((draft) => {
      claimSpace(draft, 'The calibration', calibration.space);
      draft.calibration = calibration;
    });
  }

  /** Plain data. Through JSON and `import`, every similarity stays exactly the same. */
  export(): GalleryData {
    return toData(this.#contents);
  }

  /** Adds the good entries of an export or of face-api.js's descriptors, given as data or as JSON text. */
  async import(data: unknown): Promise<ImportReport> {
    const { contents, refused } = readImport(data);
    return this.#open().write((draft) => {
      if (contents.space) claimSpace(draft, 'The import', contents.space, contents.dimensions);
      draft.calibration ??= contents.calibration;
      let added = 0;
      for (const person of contents.people.values()) added += addPerson(draft, person);
      return { added, refused };
    });
  }

  /** Calls the listener after each change, also one from another tab or process. Returns what stops that. */
  onChange(listener: () => void): () => void {
    if (typeof listener !== 'function') {
      throw failure('invalid-input', 'The listener is not a function.', 'Give a function.');
    }
    const own = (): void => listener();
    this.#listeners.add(own);
    return () => void this.#listeners.delete(own);
  }

  /** Finishes the writes in hand, and stops watching for changes. */
  async close(): Promise<void> {
    const queue = this.#queue;
    this.#queue = undefined;
    this.#matcher = undefined;
    this.#listeners.clear();
    await queue?.close();
  }

  #open(): StoreQueue {
    if (!this.#queue) throw failure('disposed', 'The gallery is closed.', 'Open it again.');
    return this.#queue;
  }

  #thresholds(): ThresholdOptions {
    return { ...this.#options, calibration: this.#options.calibration ?? this.#contents.calibration };
  }

  #currentMatcher(): Matcher<Photo> | undefined {
    const { space, people } = this.#contents;
    if (!this.#matcher && space && people.size > 0) {
      const rows = byName(this.#contents).flatMap(({ name, photos }) => photos.map((id) => ({ id, name, ...id })));
      this.#matcher = new Matcher({ ...this.#thresholds(), space }, rows);
    }
    return this.#matcher;
  }

  #adopt(contents: Contents): void {
    const before = this.#contents;
    if (contents === before) return;
    this.#contents = contents;
    if ((['space', 'dimensions', 'calibration'] as const).some((key) => contents[key] !== before[key])) {
      this.#matcher = undefined;
    }
    for (const { photos } of changedPeople(before, contents)) for (const id of photos) this.#matcher?.remove(id);
    for (const { name, photos } of changedPeople(contents, before)) {
      for (const id of photos) this.#matcher?.add({ id, name, ...id });
    }
    // Each in its own task, so that a listener which throws fails neither the write nor the others.
    for (const listener of this.#listeners) queueMicrotask(() => this.#listeners.has(listener) && listener());
  }
}
