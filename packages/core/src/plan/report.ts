import { startsWith } from '../config/edit';
import type { ConfigDocument, KeyPath } from '../config/types';
import type { Fault } from '../config/validate';
import { InferloomError, type Place, type Problem } from '../errors';

/** A setting that is ignored or changed. Its `message` includes the place, ready to print. */
export interface Notice {
  message: string;
  where: Place;
}

/** Collects the faults of one config, so that they are all reported at once. */
export class Report {
  readonly #document: ConfigDocument;
  readonly #problems: Problem[] = [];
  readonly #silenced: KeyPath[] = [];

  constructor(document: ConfigDocument) {
    this.#document = document;
  }

  /** The file and line of a key, as far as they are known. */
  placeOf(path: KeyPath): Place {
    const { file, positionOf } = this.#document;
    return { ...(file && { file }), ...positionOf?.(path) };
  }

  add(path: KeyPath, reason: string, remedy: string): undefined {
    if (this.#silenced.some((part) => startsWith(path, part))) return;
    this.#problems.push({ reason, remedy, where: { ...this.placeOf(path), key: path.join('.') || 'config' } });
  }

  addFaults(at: KeyPath, faults: Fault[]): void {
    for (const { path, reason, remedy } of faults) this.add([...at, ...path], reason, remedy);
    for (const { meant } of faults) if (meant) this.silence([...at, ...meant]);
  }

  /** Ignores later faults under this key, since they would follow from one that is already reported. */
  silence(part: KeyPath): void {
    this.#silenced.push(part);
  }

  throwIfAny(): void {
    const problems = this.#problems.sort(
      ({ where: a }, { where: b }) => (a?.line ?? 0) - (b?.line ?? 0) || (a?.column ?? 0) - (b?.column ?? 0),
    );
    const [first] = problems;
    if (!first) return;
    const summary = { reason: `The config has ${problems.length} problems.`, remedy: 'Correct each of them.' };
    throw new InferloomError('invalid-config', { ...first, ...(problems.length > 1 && summary), problems });
  }
}
