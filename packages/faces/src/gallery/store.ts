import { failure, type InferloomError } from '@inferloom/core/errors';
import pLimit from 'p-limit';
import type { Operation } from './operation';
import type { Change, People } from './people';

/** Where a gallery is kept. It keeps the `People` that it was opened with up to date. Calls come one at a time. */
export interface GalleryStore {
  /** Takes in what others have written. */
  read(): Promise<void>;
  /**
   * While other writers are kept out, takes in what they wrote, and stores all of the change that `draft` then gives, or
   * none of it. `draft` may be called again.
   */
  update(draft: () => Change | undefined): Promise<void>;
  close(): void | Promise<void>;
}

/** `onChange` is for the store to call when someone else may have written. */
export type OpenStore = (people: People, onChange: () => void) => GalleryStore | Promise<GalleryStore>;

/** Stores these edits in one write. `draft` runs them on people that hold all whom they need, and may be called again. */
export type WriteEdits = (draft: (people: People) => Change | undefined, edits: Operation<unknown>[]) => Promise<void>;

export const galleryClosed = (): InferloomError => failure('disposed', 'The gallery is closed.', 'Open it again.');

interface PendingEdit {
  edit: Operation<unknown>;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** Orders the work on one store. Edits that wait together are stored in one write, and each succeeds or fails alone. */
export class StoreQueue {
  /** Runs work after the writes so far. */
  readonly enqueue = pLimit(1);
  readonly #writeEdits: WriteEdits;
  #pending: PendingEdit[] = [];

  constructor(writeEdits: WriteEdits) {
    this.#writeEdits = writeEdits;
  }

  write<T>(edit: Operation<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#pending.push({ edit, resolve, reject }) === 1) this.enqueue(() => this.#flush());
    });
  }

  async #flush(): Promise<void> {
    const batch = this.#pending.splice(0);
    let answers: (() => void)[] = [];
    const runAll = (people: People): void => {
      answers = batch.map(({ edit, resolve, reject }) => {
        try {
          return resolve.bind(undefined, edit.run(people));
        } catch (thrown) {
          return () => reject(thrown);
        }
      });
    };
    try {
      const edits = batch.map(({ edit }) => edit);
      await this.#writeEdits((people) => people.draft(() => runAll(people)), edits);
      for (const answer of answers) answer();
    } catch (thrown) {
      for (const { reject } of batch) reject(thrown);
    }
  }
}
