import { failure, locate } from '@inferloom/core/errors';
import { describeValue } from '@inferloom/core/values/kinds';
import { readEmbedding, toUnit } from '@inferloom/search/embedding';
import { VectorTable } from '@inferloom/search/vector-table';
import { cosine, dimensionsOf, type EmbeddedFace, mapFaces, readFace } from './embedding';
import { thresholdToName } from './flags';
import { Listeners } from './listeners';
import { type Match, namedOnce } from './match';
import { readThresholdOptions, THRESHOLD_OPTIONS } from './options';
import { checkSpace, type ThresholdOptions, thresholdFor } from './thresholds';

/** One photo of a person. */
export interface MatcherRow<Id = unknown> {
  /** What `remove` takes, such as the row's key in your database. */
  id: Id;
  name: string;
  embedding: ArrayLike<number>;
  /** Checked, if your rows record it. */
  space?: string;
}

export interface MatcherOptions extends ThresholdOptions {
  /** The `space` of the faces that the rows came from. */
  space: string;
}

/**
 * Names faces from rows in memory. It stores nothing.
 *
 * @example
 * const matcher = new Matcher({ space: 'sface' }, await db.query('select id, name, embedding from faces'));
 * matcher.identify(face); // { name: 'Ada', similarity: 0.71 }, or null for a stranger
 */
export class Matcher<Id = unknown> {
  readonly space: string;
  readonly #options: ThresholdOptions;
  readonly #names = new Map<Id, string>();
  readonly #changes = new Listeners();
  /** Made for the first row, which gives an unknown space its dimensions. */
  #table: VectorTable<Id> | undefined;
  #dimensions: number | undefined;

  constructor(options: MatcherOptions, rows: Iterable<MatcherRow<Id>> = []) {
    this.#options = readThresholdOptions(options, ['space', ...THRESHOLD_OPTIONS]);
    this.space = options.space;
    if (typeof this.space !== 'string' || this.space === '') {
      const reason = `The matcher's space is ${describeValue(this.space)}.`;
      throw failure('invalid-options', reason, 'Give the "space" of the faces that the rows came from.');
    }
    this.#dimensions = dimensionsOf(this.space);
    // A space that has no threshold fails now, and not at the first face.
    thresholdFor(this.space, 1, this.#options);
    for (const row of rows) this.add(row);
  }

  /** The number of rows. */
  get size(): number {
    return this.#names.size;
  }

  /** The cosine that `identify` asks for at this size. */
  get threshold(): number {
    return thresholdFor(this.space, this.size, this.#options);
  }

  /** Adds a row, in place of any with its id. */
  add(row: MatcherRow<Id>): void {
    if (row?.id == null || typeof row.name !== 'string') {
      throw failure('invalid-input', 'A row lacks an id or a name.', 'Give { id, name, embedding }.');
    }
    const { id, name, space = this.space } = row;
    try {
      checkSpace(space, this.space, 'The row');
      const embedding = readEmbedding(row.embedding, this.#dimensions);
      this.#table ??= new VectorTable(embedding.length);
      this.#table.set(id, toUnit(embedding));
      this.#names.set(id, name);
      this.#dimensions = embedding.length;
    } catch (thrown) {
      throw locate(thrown, { key: `row ${describeValue(id)}` }, 'invalid-input', 'Check the row.');
    }
    this.#changes.emit();
  }

  /** Says whether there was such a row. */
  remove(id: Id): boolean {
    if (this.#table?.delete(id)) this.#changes.emit();
    return this.#names.delete(id);
  }

  /** Whose face this is, or `null` for a stranger. For the faces of an image, use `identifyAll`. */
  identify(face: EmbeddedFace): Match | null {
    const probe = toUnit(readFace(face, this.space, this.#dimensions).embedding);
    const id = this.#table?.nearest(probe);
    if (!this.#table || id === undefined) return null;
    const similarity = cosine(probe, this.#table.get(id));
    const isNamed = similarity >= thresholdToName(face, this.size, this.#options);
    return isNamed ? { name: this.#names.get(id) as string, similarity } : null;
  }

  /** A match for each face of one image. Of those that are nearest to one person, only the nearest is named. */
  identifyAll(faces: readonly EmbeddedFace[]): (Match | null)[] {
    return namedOnce(mapFaces(faces, (face) => this.identify(face)));
  }

  /** Calls the listener after each row that is added or removed. Returns a function to unsubscribe. */
  onChange(listener: () => void): () => void {
    return this.#changes.add(listener);
  }
}
