import type { ConfigDocument, KeyPath } from '../config/types';
import { InferloomError, type Place, type Problem } from '../errors';

/** Collects the faults of one config, so that they are all told at once. */
export class Report {
  readonly #document: ConfigDocument;
  readonly #problems: Problem[] = [];

  constructor(document: ConfigDocument) {
    this.#document = document;
  }

  /** The file and line of a key, as far as they are known. */
  placeOf(path: KeyPath): Place {
    const { file, positionOf } = this.#document;
    return { ...(file && { file }), ...positionOf?.(path) };
  }

  add(path: KeyPath, reason: string, remedy: string): undefined {
    this.#problems.push({ reason, remedy, where: { ...this.placeOf(path), key: path.join('.') || 'config' } });
  }

  throwIfAny(): void {
    const problems = this.#problems.sort((a, b) => (a.where?.line ?? 0) - (b.where?.line ?? 0));
    const [first] = problems;
    if (!first) return;
    const summary = { reason: `The config has ${problems.length} problems.`, remedy: 'Correct each of them.' };
    throw new InferloomError('invalid-config', { ...first, ...(problems.length > 1 && summary), problems });
  }
}
