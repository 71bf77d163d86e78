import {
  type ConfigDocument,
  type ErrorCode,
  InferloomError,
  type KeyPath,
  type Notice,
  type Place,
} from '@inferloom/core';
import type { OvmsConfig } from './schema';
import type { OvmsHost, TranslateOptions } from './types';

/** What the parts of one translation share. */
export class Context {
  readonly config: OvmsConfig;
  readonly host: OvmsHost;
  readonly options: TranslateOptions;
  readonly #document: ConfigDocument;
  readonly #notices = new Map<string, Notice>();

  constructor(document: ConfigDocument, config: OvmsConfig, host: OvmsHost, options: TranslateOptions) {
    this.#document = document;
    this.config = config;
    this.host = host;
    this.options = options;
  }

  get notices(): Notice[] {
    return [...this.#notices.values()].sort((a, b) => (a.where.line ?? 0) - (b.where.line ?? 0));
  }

  placeOf(path: KeyPath): Place {
    const { file, positionOf } = this.#document;
    return { ...(file && { file }), ...positionOf?.(path), key: path.join('.') };
  }

  fault(path: KeyPath, reason: string, remedy: string, code: ErrorCode = 'invalid-config'): InferloomError {
    return new InferloomError(code, { reason, remedy, where: this.placeOf(path) });
  }

  /** Each notice is kept once, however many servables the setting affects. */
  notice(path: KeyPath, reason: string, remedy: string): void {
    const { message, where } = this.fault(path, reason, remedy);
    this.#notices.set(message, { message, where });
  }

  /** The config is valid, but names something that this machine does not have. In a draft that is only a notice. */
  reportMissing(path: KeyPath, reason: string, remedy: string, code: ErrorCode): void {
    if (!this.options.draft) throw this.fault(path, reason, remedy, code);
    this.notice(path, reason, remedy);
  }

  spell(path: string): string {
    return this.host.spell?.(path) ?? path;
  }
}
