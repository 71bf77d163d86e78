import { failure, fitsShape, type InferloomError, quoted } from '@inferloom/core';
import type { Weight } from '@inferloom/graph/builder';

/** A checkpoint's weights. Each is taken once, so that unused ones can be reported. */
export class Weights<W extends { shape: number[]; data: ArrayLike<number> } = Weight> {
  readonly #unused: Map<string, () => W>;

  constructor(weights: Map<string, () => W>) {
    this.#unused = new Map(weights);
  }

  /** Adds the weights of another file, with a prefix to their names. */
  add(prefix: string, weights: Map<string, () => W>): void {
    for (const [name, read] of weights) this.#unused.set(prefix + name, read);
  }

  has(name: string): boolean {
    return this.#unused.has(name);
  }

  /** In `shape`, `null` takes any length but 0. */
  take(name: string, shape?: (number | null)[]): W {
    const read = this.#unused.get(name);
    const remedy = 'Use a whole checkpoint, with its last layer.';
    if (!read) throw failure('unsupported-model', `The weight "${name}" is missing.`, remedy);
    this.#unused.delete(name);
    const weight = read();
    if (weight.data.length > 0 && fitsShape(weight.shape, { type: 'float32', shape })) return weight;
    throw misshapen(name, weight);
  }

  /** A weight left over belongs to a layer that was not built, so the results would be wrong. */
  checkAllTaken(ignored?: RegExp): void {
    const left = [...this.#unused.keys()].filter((name) => !ignored?.test(name));
    if (left.length === 0) return;
    const reason = `These weights belong to layers that are not supported: ${quoted(left)}.`;
    throw failure('unsupported-model', reason, 'Export the model to ONNX.');
  }
}

export function misshapen(name: string, { shape }: Pick<Weight, 'shape'>): InferloomError {
  const reason = `The weight "${name}" is [${shape}], which does not fit the layers around it.`;
  return failure('unsupported-model', reason, 'Export the model to ONNX.');
}
