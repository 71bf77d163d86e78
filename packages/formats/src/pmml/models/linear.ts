import type { Value } from '@inferloom/graph/build';
import * as m from '../maths';

/** Gathers weighted sums of columns, to work them all out with one product of matrices. */
export class LinearSums {
  readonly #intercepts: Float64Array;
  readonly #factors = new Map<Value, Map<number, number>>();
  readonly #levels = new Map<Value, Map<number, Map<number, number>>>();

  constructor(count: number) {
    this.#intercepts = new Float64Array(count);
  }

  addConstant(sum: number, weight: number): void {
    this.#intercepts[sum] = (this.#intercepts[sum] as number) + weight;
  }

  /** A missing value makes every sum missing. */
  add(sum: number, weight: number, value: Value): void {
    accumulate(mapAt(this.#factors, value), sum, weight);
  }

  /** Adds the weight where the value is `level`. A field of thousands of levels still takes one lookup. */
  addLevel(sum: number, weight: number, value: Value, level: number): void {
    accumulate(mapAt(mapAt(this.#levels, value), level), sum, weight);
  }

  /** A column for each sum. */
  total(zeros: Value): Value {
    const parts = [m.add(zeros, m.row(this.#intercepts))];
    if (this.#factors.size > 0)
      parts.push(m.times(m.concatColumns([...this.#factors.keys()], zeros), this.#table([...this.#factors.values()])));
    if (this.#levels.size > 0) {
      const rows = [new Map<number, number>()];
      const indices = [...this.#levels].map(([value, levels]) => {
        const places = Array.from(levels, ([level, weights]) => [level, rows.push(weights) - 1] as const);
        return m.lookUp(value, places, 0);
      });
      parts.push(m.sumOfRows(this.#table(rows), m.concatColumns(indices, zeros)));
    }
    return m.fold(parts, m.add);
  }

  #table(rows: Map<number, number>[]): Value {
    const width = this.#intercepts.length;
    const table = m.cells(rows.length, width);
    for (const [index, weights] of rows.entries())
      for (const [sum, weight] of weights) table[index * width + sum] = weight;
    return m.matrix(table, width);
  }
}

function mapAt<Key, Inner, Item>(map: Map<Key, Map<Inner, Item>>, key: Key): Map<Inner, Item> {
  if (!map.has(key)) map.set(key, new Map());
  return map.get(key) as Map<Inner, Item>;
}

function accumulate(weights: Map<number, number>, sum: number, weight: number): void {
  weights.set(sum, (weights.get(sum) ?? 0) + weight);
}
