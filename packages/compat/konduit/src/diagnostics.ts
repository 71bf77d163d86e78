import { InferloomError, type KeyPath, type Notice, Report } from '@inferloom/core';

/** The errors and notices of one file. */
export class Diagnostics extends Report {
  readonly #notices: Notice[] = [];

  get notices(): Notice[] {
    return this.#notices.toSorted((a, b) => (a.where.line ?? 0) - (b.where.line ?? 0));
  }

  notice(path: KeyPath, reason: string, remedy: string): undefined {
    const where = { ...this.placeOf(path), key: path.join('.') };
    this.#notices.push({ message: new InferloomError('invalid-config', { reason, remedy, where }).message, where });
  }
}
