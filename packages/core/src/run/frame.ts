import { failure } from '../errors';
import type { Reference } from '../plan/plan';

/** `rows` holds, for each row of a frame, the row of the frame around it that it belongs to. */
interface Outer {
  frame: Pick<Frame, 'depth' | 'read' | 'drop'>;
  rows: number[];
  isForEach: boolean;
}

/**
 * The values of one scope during one run, as columns with a row an item. The top scope has one
 * row; a `forEach` has one for every item of every row around it, so each step sees them all at once.
 */
export class Frame {
  readonly columns = new Map<string, unknown[]>();
  readonly dropped = new Set<number>();
  readonly depth: number;
  readonly rows: number[];
  readonly #outer: Outer | undefined;

  constructor(outer?: Outer) {
    this.#outer = outer;
    this.depth = outer ? outer.frame.depth + 1 : 0;
    this.rows = outer ? outer.rows.map((_, row) => row) : [0];
  }

  /** `null` stands for a value that was skipped, and for anything inside one. */
  read(reference: Reference, row: number): unknown {
    if (this.#outer && reference.depth < this.depth) {
      return this.#outer.frame.read(reference, this.#outer.rows[row] as number);
    }
    let value = this.columns.get(reference.name)?.[row];
    for (const key of reference.path) {
      if (value == null) break;
      if (Object.hasOwn(value, key)) value = (value as Record<string, unknown>)[key];
      else value = Array.isArray(value) ? null : undefined;
    }
    return value;
  }

  readAll(references: Record<string, Reference>, row: number): Record<string, unknown> {
    return Object.fromEntries(Object.entries(references).map(([name, reference]) => [name, this.read(reference, row)]));
  }

  /** Takes a row's item out of the nearest `forEach`. */
  drop(row: number, reason: string): void {
    if (!this.#outer) throw failure('invalid-input', reason, 'Correct it. Inside a forEach, such an item is left out.');
    this.dropped.add(row);
    if (!this.#outer.isForEach) this.#outer.frame.drop(this.#outer.rows[row] as number, reason);
  }
}
