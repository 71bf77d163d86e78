/** Finds the weights with which each row that was added sums nearest to its target. */
export class LeastSquares {
  /** The upper half of the normal equations, each with its right-hand side last. */
  readonly #system: Float64Array[];

  /** `damping` holds a weight near 0 where the rows say little about it. */
  constructor(size: number, damping: number) {
    this.#system = Array.from({ length: size }, (_, i) => new Float64Array(size + 1).fill(damping, i, i + 1));
  }

  add(row: Float64Array, target: number): void {
    const size = row.length;
    for (let i = 0; i < size; i++) {
      const equation = this.#system[i] as Float64Array;
      const value = row[i] as number;
      for (let j = i; j < size; j++) equation[j] = (equation[j] as number) + value * (row[j] as number);
      equation[size] = (equation[size] as number) + value * target;
    }
  }

  /** By Gaussian elimination, which uses up the equations. */
  solve(): Float64Array {
    const size = this.#system.length;
    for (const [i, pivot] of this.#system.entries()) {
      for (let k = i + 1; k < size; k++) {
        const [equation, factor] = [this.#system[k] as Float64Array, (pivot[k] as number) / (pivot[i] as number)];
        for (let j = k; j <= size; j++) equation[j] = (equation[j] as number) - factor * (pivot[j] as number);
      }
    }
    const weights = new Float64Array(size);
    for (let i = size - 1; i >= 0; i--) {
      const equation = this.#system[i] as Float64Array;
      const known = weights.reduce((sum, weight, j) => sum + weight * (equation[j] as number), 0);
      weights[i] = ((equation[size] as number) - known) / (equation[i] as number);
    }
    return weights;
  }
}
