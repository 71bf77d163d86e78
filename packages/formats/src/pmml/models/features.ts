import type { Value } from '@inferloom/graph/build';
import * as m from '../maths';
import { type Branch, type Decision, walk } from './decisions';

/** ONNX Runtime packs members of 1 to 64 into a bit mask and then misreads some, most of all in WASM. */
const FIRST_CODE = 100;

/** The columns that some trees test, side by side. One that is tested against sets gets codes of its own. */
export class Features {
  readonly matrix: Value;
  readonly #limits = new Map<Value, number>();
  readonly #sets = new Map<Value, { place: number; codes: Map<number, number> }>();

  constructor(trees: Decision[], zeros: Value) {
    for (const tree of trees) walk(tree, { onBranch: (branch) => this.testOf(branch) });
    const columns: Value[] = [];
    for (const [value, place] of this.#limits) columns[place] = value;
    for (const [value, { place, codes }] of this.#sets)
      columns[place] = m.lookUp(value, [...codes, [m.MISSING, m.MISSING]], 0);
    this.matrix = m.concatColumns(columns, zeros);
  }

  /** Which column a branch reads, and the codes of its members if it has a set. */
  testOf({ value, against }: Branch): { place: number; members?: number[] } {
    const next = this.#limits.size + this.#sets.size;
    if (!Array.isArray(against)) {
      if (!this.#limits.has(value)) this.#limits.set(value, next);
      return { place: this.#limits.get(value) as number };
    }
    const { place, codes } = this.#sets.get(value) ?? { place: next, codes: new Map<number, number>() };
    this.#sets.set(value, { place, codes });
    for (const member of against) if (!codes.has(member)) codes.set(member, FIRST_CODE + codes.size);
    // A set may not be empty, and no value has the code -1.
    return {
      place,
      members: against.length > 0 ? [...new Set(against)].map((member) => codes.get(member) as number) : [-1],
    };
  }
}
