import { type Contents, changedPeople } from './contents';

/** Where a gallery is kept. Calls come one at a time. While nothing changes, they give the same object. */
export interface GalleryStore {
  read(): Promise<Contents>;
  /**
   * Edits the newest contents while other writers are kept out, and stores all of the result or none.
   * `edit` may be called again, and returns its argument when there is nothing to write.
   */
  update(edit: (contents: Contents) => Contents): Promise<Contents>;
  close(): void;
}

/** `onChange` is for the store to call when someone else may have written. */
export type OpenStore = (onChange: () => void) => GalleryStore | Promise<GalleryStore>;

interface PendingEdit {
  edit(draft: Contents): unknown;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** Orders the reads and writes of one store. Pending edits are stored in one write. */
export class StoreQueue {
  readonly #store: GalleryStore;
  readonly #onContents: (contents: Contents) => void;
  #pending: PendingEdit[] = [];
  #last: Promise<unknown> = Promise.resolve();
  #reading: Promise<void> | undefined;

  constructor(store: GalleryStore, onContents: (contents: Contents) => void) {
    this.#store = store;
    this.#onContents = onContents;
  }

  read(): Promise<void> {
    this.#reading ??= this.#enqueue(async () => {
      this.#reading = undefined;
      this.#onContents(await this.#store.read());
    });
    return this.#reading;
  }

  /** An edit that throws must do so before it changes the draft. */
  write<T>(edit: (draft: Contents) => T): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#pending.push({ edit, resolve, reject }) === 1) this.#enqueue(() => this.#flush());
    });
  }

  close(): Promise<void> {
    return this.#enqueue(async () => this.#store.close());
  }

  #enqueue(work: () => Promise<void>): Promise<void> {
    const done = this.#last.then(work);
    this.#last = done.catch(() => {});
    return done;
  }

  async #flush(): Promise<void> {
    const batch = this.#pending.splice(0);
    let answers: (() => void)[] = [];
    const editAll = (contents: Contents): Contents => {
      const draft = { ...contents, people: new Map(contents.people) };
      answers = batch.map(({ edit, resolve, reject }) => {
        try {
          return resolve.bind(undefined, edit(draft));
        } catch (thrown) {
          return () => reject(thrown);
        }
      });
      const isSame =
        draft.calibration === contents.calibration &&
        draft.people.size === contents.people.size &&
        changedPeople(draft, contents).length === 0;
      return isSame ? contents : draft;
    };
    try {
      this.#onContents(await this.#store.update(editAll));
      for (const answer of answers) answer();
    } catch (thrown) {
      for (const { reject } of batch) reject(thrown);
    }
  }
}
