import { failure, locate } from '@inferloom/core/errors';
import { describeValue } from '@inferloom/core/values/kinds';
import { cosine, dimensionsOf, type EmbeddedFace, readEmbedding, readFace, toUnit } from './embedding';
import { readThresholdOptions, THRESHOLD_OPTIONS } from './options';
import { checkSpace, type ThresholdOptions, thresholdFor } from './thresholds';
import { VectorTable } from './vector-table';

export interface Match {
  name: string;
  /** The cosine to the person's nearest photo. It is not a probability: dlib's ResNet gives strangers about 0.84. */
  similarity: number;
}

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
  }

  /** Says whether there was such a row. */
  remove(id: Id): boolean {
    this.#table?.delete(id);
    return this.#names.delete(id);
  }

  /** Whose face this is, or `null` for a stranger. */
  identify(face: EmbeddedFace): Match | null {
    const probe = toUnit(readFace(face, this.space, this.#dimensions).embedding);
    const id = this.#table?.nearest(probe);
    if (!this.#table || id === undefined) return null;
    const similarity = cosine(probe, this.#table.get(id));
    return similarity >= this.threshold ? { name: this.#names.get(id) as string, similarity } : null;
  }
}
