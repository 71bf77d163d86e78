import type { InferloomError } from '@inferloom/core/errors';
import { byName, type Person } from './contents';
import * as edits from './edits';
import { type EmbeddedFace, mapFaces } from './embedding';
import { type GalleryData, headerOf, jsonChunks, personToData, readImport } from './format';
import { IndexedPeople } from './indexed-people';
import { Listeners } from './listeners';
import { type Match, namedOnce } from './match';
import type { Operation } from './operation';
import { readThresholdOptions } from './options';
import * as queries from './queries';
import type { EnrolledPerson, EnrolOptions, ImportReport, PageOptions, PhotoOrId, SearchOptions } from './remote';
import { type GalleryStore, galleryClosed, type OpenStore, StoreQueue } from './store';
import { type Calibration, type ThresholdOptions, thresholdFor } from './thresholds';

export type GalleryOptions = ThresholdOptions;

/** People and their embeddings. Once a change's promise resolves, it is stored; if it rejects, nothing has changed. */
export class Gallery {
  readonly #people: IndexedPeople;
  readonly #changes = new Listeners();
  readonly #errors = new Listeners<[InferloomError]>();
  readonly #queue = new StoreQueue((draft) => this.#use((store) => store.update(() => draft(this.#people))));
  #store: GalleryStore | undefined;
  #isOpen = false;
  #reading: Promise<void> | undefined;
  /** Kept until the next change, so that paging through everyone sorts them once. */
  #sorted: { changes: number; people: Person[] } | undefined;

  private constructor(options: GalleryOptions) {
    this.#people = new IndexedPeople(readThresholdOptions(options));
  }

  /** @internal */
  static async open(openStore: OpenStore, options: GalleryOptions): Promise<Gallery> {
    const gallery = new Gallery(options);
    // If someone else damages or removes the store, the last good contents stay in use.
    const onChange = (): unknown => gallery.#isOpen && gallery.#read().catch((error) => gallery.#errors.emit(error));
    gallery.#store = await openStore(gallery.#people, onChange);
    gallery.#isOpen = true;
    try {
      await gallery.#read();
    } catch (thrown) {
      await gallery.close();
      throw thrown;
    }
    return gallery;
  }

  /** @internal What `import` takes, without the cost of printing numbers. */
  static recordsOf(gallery: Gallery): unknown {
    return { ...headerOf(gallery.#people.header), people: gallery.#everyone() };
  }

  /** The embedding space of everyone here. An empty gallery has none, and takes that of its first face. */
  get space(): string | undefined {
    return this.#people.header.space;
  }

  /** The cosine that `identify` asks for at the present size; `undefined` while nobody is enrolled. */
  get threshold(): number | undefined {
    const { size, thresholds } = this.#people;
    return this.space && size > 0 ? thresholdFor(this.space, size, thresholds) : undefined;
  }

  /** Everyone, or a page of them, ordered by name. */
  people(options?: PageOptions): EnrolledPerson[] {
    const { after, limit } = queries.readPage(options);
    const everyone = this.#everyone();
    const first = everyone.findIndex(({ name }) => name > after);
    const page = first < 0 ? [] : everyone.slice(first, first + limit);
    return page.map(({ photos, ...person }) => ({ ...person, photos: photos.length }));
  }

  /** The ids of a person's photos, oldest first. */
  photos(name: string): string[] {
    return this.#ask(queries.photos(name));
  }

  /** Whose face this is, or `null` for a stranger. For the faces of an image, use `identifyAll`. */
  identify(face: EmbeddedFace): Match | null {
    this.#requireOpen();
    return queries.matchIn(this.#people, face);
  }

  /** A match for each face of one image. Of those that are nearest to one person, only the nearest is named. */
  identifyAll(faces: readonly EmbeddedFace[]): (Match | null)[] {
    this.#requireOpen();
    return namedOnce(mapFaces(faces, (face) => this.identify(face)));
  }

  /** The match if the face is that person's, or else `null`. The threshold allows for their photos alone. */
  verify(name: string, face: EmbeddedFace): Match | null {
    return this.#ask(queries.verify(name, face));
  }

  /** The nearest people, best first, however far they are. */
  search(face: EmbeddedFace, options?: SearchOptions): Match[] {
    return this.#ask(queries.search(face, options));
  }

  /** Adds photos of one person, who may be here already. If a face is flagged or matches someone else, none is added. */
  async enrol(
    name: string,
    faces: EmbeddedFace | readonly EmbeddedFace[] | undefined,
    options?: EnrolOptions,
  ): Promise<void> {
    return this.#write(edits.enrol(name, faces, options));
  }

  /** Refuses a name that someone else has. */
  async rename(from: string, to: string): Promise<void> {
    return this.#write(edits.rename(from, to));
  }

  /** Gives all of one person's photos to another, and removes the first. */
  async merge(from: string, into: string): Promise<void> {
    return this.#write(edits.merge(from, into));
  }

  /** Moves some of a person's photos to another, who may be new. */
  async split(name: string, photos: readonly PhotoOrId[], to: string): Promise<void> {
    return this.#write(edits.split(name, photos, to));
  }

  /** Says whether the person had that photo. With their last one, they are removed. */
  async removePhoto(name: string, photo: PhotoOrId): Promise<boolean> {
    return this.#write(edits.removePhoto(name, photo));
  }

  /** Says whether there was such a person. */
  async remove(name: string): Promise<boolean> {
    return this.#write(edits.remove(name));
  }

  /** Stores what `calibrate` measured, for everyone who opens this gallery. */
  async setCalibration(given: Calibration): Promise<void> {
    return this.#write(edits.setCalibration(given));
  }

  /** Everyone, or those named, as plain data. Through JSON and `import`, every similarity stays exactly the same. */
  export(names?: readonly string[]): GalleryData {
    if (Array.isArray(names)) return queries.exportOf(names).run(this.#people);
    return { ...headerOf(this.#people.header), people: this.#everyone().map(personToData) };
  }

  /** The export as JSON text, a piece at a time. */
  exportJson(): AsyncIterable<string> {
    return jsonChunks(this.#people.header, this.#everyone());
  }

  /** Adds the good entries of an export or of face-api.js's descriptors, given as data, JSON text or a stream of it. */
  async import(data: unknown): Promise<ImportReport> {
    const reading = readImport(data);
    // Without a stream to wait for, the import keeps its place among the changes.
    return this.#write(edits.importAll(reading instanceof Promise ? await reading : reading));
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
    if (!this.#isOpen) return;
    this.#isOpen = false;
    this.#changes.clear();
    this.#errors.clear();
    await this.#queue.enqueue(() => this.#store?.close()).finally(() => this.#people.dropIndex());
  }

  #requireOpen(): void {
    if (!this.#isOpen) throw galleryClosed();
  }

  #everyone(): Person[] {
    const { changes, people } = this.#people;
    if (this.#sorted?.changes !== changes) this.#sorted = { changes, people: byName(people.values()) };
    return this.#sorted.people;
  }

  #ask<T>(query: Operation<T>): T {
    this.#requireOpen();
    return query.run(this.#people);
  }

  #write<T>(edit: Operation<T>): Promise<T> {
    this.#requireOpen();
    return this.#queue.write(edit);
  }

  #read(): Promise<void> {
    this.#reading ??= this.#queue.enqueue(() => {
      this.#reading = undefined;
      return this.#use((store) => store.read());
    });
    return this.#reading;
  }

  async #use(work: (store: GalleryStore) => Promise<void>): Promise<void> {
    const { changes } = this.#people;
    await work(this.#store as GalleryStore).finally(() => {
      if (this.#people.changes === changes) return;
      this.#sorted = undefined;
      this.#changes.emit();
    });
  }
}
