import { failure, type InferloomError } from '@inferloom/core/errors';
import {
  addPerson,
  byName,
  type Contents,
  personNamed,
  readName,
  readThumbnail,
  removePerson,
  setSpace,
  similarityTo,
} from './contents';
import { type EmbeddedFace, mapFaces, readFace } from './embedding';
import { readEnrolment, refuseTaken } from './enrolment';
import { thresholdToName } from './flags';
import { type GalleryData, type ImportRefusal, readImport, toData } from './format';
import { Listeners } from './listeners';
import { type Match, namedOnce } from './match';
import { readCalibration, readThresholdOptions } from './options';
import { PeopleIndex, thresholdsOf } from './people-index';
import { type OpenStore, StoreQueue } from './store';
import { type Calibration, pairThreshold, type ThresholdOptions } from './thresholds';

export type GalleryOptions = ThresholdOptions;

export interface EnrolledPerson {
  name: string;
  /** How many photos are enrolled. */
  photos: number;
  thumbnail?: string;
}

export interface EnrolOptions {
  /** An image, as a base64 data URL. */
  thumbnail?: string;
  /** Enrols a face even though it matches someone else, as a twin's does. */
  force?: boolean;
}

export interface ImportReport {
  /** The photos that were new. */
  added: number;
  refused: ImportRefusal[];
}

/** People and their embeddings. Once a change's promise resolves, it is stored; if it rejects, nothing has changed. */
export class Gallery {
  readonly #options: GalleryOptions;
  readonly #index: PeopleIndex;
  readonly #changes = new Listeners();
  readonly #errors = new Listeners<[InferloomError]>();
  #queue: StoreQueue | undefined;
  #contents: Contents = { people: new Map() };

  private constructor(options: GalleryOptions) {
    this.#options = readThresholdOptions(options);
    this.#index = new PeopleIndex(this.#options);
  }

  /** @internal */
  static async open(openStore: OpenStore, options: GalleryOptions): Promise<Gallery> {
    const gallery = new Gallery(options);
    // If someone else damages or removes the store, the last good contents stay in use.
    const store = await openStore(() => gallery.#queue?.read().catch((error) => gallery.#errors.emit(error)));
    gallery.#queue = new StoreQueue(store, (contents) => gallery.#setContents(contents));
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
    return this.#index.matcherOf(this.#contents)?.threshold;
  }

  /** Everyone, ordered by name. */
  people(): EnrolledPerson[] {
    return byName(this.#contents).map(({ photos, ...person }) => ({ ...person, photos: photos.length }));
  }

  /** Adds photos of one person, who may be here already. If a face is flagged or matches someone else, none is added. */
  async enrol(
    name: string,
    faces: EmbeddedFace | readonly EmbeddedFace[] | undefined,
    options?: EnrolOptions,
  ): Promise<void> {
    const { space, dimensions, photos } = readEnrolment(faces);
    const person = { name: readName(name), thumbnail: readThumbnail(options?.thumbnail), photos };
    await this.#write([person.name], (draft) => {
      // An embedder with no threshold yet matches nobody.
      const { threshold, calibration } = thresholdsOf(draft, this.#options);
      const canMatch = (threshold ?? calibration ?? pairThreshold(space)) !== undefined;
      setSpace(draft, 'The face', space, dimensions);
      const matcher = canMatch && options?.force !== true && this.#index.matcherOf(draft);
      if (matcher) refuseTaken(person, draft.people.get(person.name), matcher);
      addPerson(draft, person);
    });
  }

  /** Whose face this is, or `null` for a stranger. For the faces of an image, use `identifyAll`. */
  identify(face: EmbeddedFace): Match | null {
    this.#requireOpen();
    const matcher = this.#index.matcherOf(this.#contents);
    if (!matcher) readFace(face, this.space);
    return matcher?.identify(face) ?? null;
  }

  /** A match for each face of one image. Of those that are nearest to one person, only the nearest is named. */
  identifyAll(faces: readonly EmbeddedFace[]): (Match | null)[] {
    this.#requireOpen();
    return namedOnce(mapFaces(faces, (face) => this.identify(face)));
  }

  /** The match if the face is that person's, or else `null`. The threshold allows for their photos alone. */
  verify(name: string, face: EmbeddedFace): Match | null {
    this.#requireOpen();
    const person = personNamed(this.#contents, readName(name));
    const similarity = similarityTo(person, readFace(face, this.space, this.#contents.dimensions).embedding);
    const threshold = thresholdToName(face, person.photos.length, thresholdsOf(this.#contents, this.#options));
    return similarity >= threshold ? { name: person.name, similarity } : null;
  }

  /** Refuses a name that someone else has, since a merge cannot be undone. */
  async rename(from: string, to: string): Promise<void> {
    const [oldName, name] = [readName(from), readName(to)];
    await this.#write([oldName, name], (draft) => {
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
    return this.#write([key], (draft) => removePerson(draft, key));
  }

  /** Stores what `calibrate` measured, for everyone who opens this gallery. */
  async setCalibration(given: Calibration): Promise<void> {
    const calibration = readCalibration(given);
    await this.#write([], (draft) => {
      setSpace(draft, 'The calibration', calibration.space);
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
    return this.#write([...contents.people.keys()], (draft) => {
      if (contents.space) setSpace(draft, 'The import', contents.space, contents.dimensions);
      draft.calibration ??= contents.calibration;
      let added = 0;
      for (const person of contents.people.values()) added += addPerson(draft, person);
      return { added, refused };
    });
  }

  /** Calls the listener after each change, also one from another tab or process. Returns a function to unsubscribe. */
  onChange(listener: () => void): () => void {
    return this.#changes.add(listener);
  }

  /** Calls the listener when the store goes missing or cannot be read. The last contents stay in use. */
  onError(listener: (error: InferloomError) => void): () => void {
    return this.#errors.add(listener);
  }

  /** Finishes the pending writes, and stops watching for changes. */
  async close(): Promise<void> {
    const queue = this.#queue;
    this.#queue = undefined;
    this.#changes.clear();
    this.#errors.clear();
    await queue?.close().finally(() => this.#index.clear());
  }

  #requireOpen(): StoreQueue {
    if (!this.#queue) throw failure('disposed', 'The gallery is closed.', 'Open it again.');
    return this.#queue;
  }

  /** `names` are the people whom the edit may change. */
  #write<T>(names: string[], edit: (draft: Contents) => T): Promise<T> {
    return this.#requireOpen().write((draft) => {
      const result = edit(draft);
      this.#index.noteEdit(names);
      return result;
    });
  }

  #setContents(contents: Contents): void {
    if (contents === this.#contents) return;
    this.#contents = contents;
    this.#changes.emit();
  }
}
