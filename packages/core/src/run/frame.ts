import { failure } from '../errors';
import { type Captured, captureName, capturesOf } from '../plan/parts';
import type { PlanNode, Reference } from '../plan/plan';

/** What a node sees of the scope that it runs in. */
export interface Rows {
  readonly depth: number;
  readonly rows: number[];
  /** The reason for each row that was dropped. */
  readonly dropped: Map<number, string>;
  /** `null` stands for a value that was skipped, and for anything inside one. */
  read(reference: Reference, row: number): unknown;
  /** Takes a row's item out of the nearest `forEach`. */
  drop(row: number, reason: string): void;
  /** A row's place in each `forEach` around it, outermost first. */
  indexOf(row: number): number[];
}

/** Replaces a node's scope with just the values that were captured from it. */
export function capturedRows(node: PlanNode, captured: Captured[]): Rows {
  const places = new Map(capturesOf(node).map((reference, place) => [captureName(reference), place]));
  const dropped = new Map<number, string>();
  return {
    depth: node.depth,
    rows: [...captured.keys()],
    dropped,
    read: (reference, row) => captured[row]?.[places.get(captureName(reference)) as number],
    drop: (row, reason) => void dropped.set(row, reason),
    indexOf: (row) => (node.depth > 0 ? [row] : []),
  };
}

/** `rows` holds, for each row of a frame, the row of the frame around it that it belongs to. */
interface Outer {
  frame: Rows;
  rows: number[];
  isForEach: boolean;
}

/**
 * The values of one scope during one run, as columns with a row an item. The top scope has one
 * row, or those of a table; a `forEach` has one for every item of every row around it, so each step sees them all at once.
 */
export class Frame implements Rows {
  readonly columns = new Map<string, unknown[]>();
  readonly dropped = new Map<number, string>();
  readonly depth: number;
  readonly rows: number[];
  readonly #outer: Outer | undefined;

  constructor(rowCount: number, outer?: Outer) {
    this.#outer = outer;
    this.depth = outer ? outer.frame.depth + 1 : 0;
    this.rows = [...Array(rowCount).keys()];
  }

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

  indexOf(row: number): number[] {
    if (!this.#outer) return [];
    const { frame, rows, isForEach } = this.#outer;
    const around = rows[row] as number;
    return [...frame.indexOf(around), ...(isForEach ? [row - rows.indexOf(around)] : [])];
  }

  drop(row: number, reason: string): void {
    if (!this.#outer) throw failure('invalid-input', reason, 'Correct it. Inside a forEach, such an item is left out.');
    this.dropped.set(row, reason);
    if (!this.#outer.isForEach) this.#outer.frame.drop(this.#outer.rows[row] as number, reason);
  }
}
