// The small files of a hub's repository, of which most may be missing.
import { failure, InferloomError, type SidecarFiles } from '@inferloom/core';
import type * as z from 'zod/mini';
import { conform, parseJson } from '../format';

/** Object stores answer 403 for a file that they lack. */
export const ABSENT = /answered (40[134]|410)\b|does not exist/;
/** What a site answers for an unknown path, and what a model that is given as bytes lacks. */
const NOT_GIVEN = /gave an HTML page|needs the file|URL has no folder/;

export class ConfigFiles {
  readonly address: string;
  readonly bytes: (name: string) => Promise<Uint8Array>;

  /** Sidecars only say how a model is used, and so are no part of its identity. */
  constructor(files: Omit<SidecarFiles, 'bytes'>, { areSidecars = false } = {}) {
    this.address = files.address;
    this.bytes = async (name) => {
      if (!areSidecars || !files.peek) return files.beside(name);
      const bytes = await files.peek(name);
      files.addSidecar?.(name, bytes);
      return bytes;
    };
  }

  /** A file that is out of reach is an error, since the model would be used wrongly without it. */
  bytesIfPresent(name: string): Promise<Uint8Array | undefined> {
    return this.bytes(name).catch((thrown) => {
      if (thrown instanceof InferloomError && (ABSENT.test(thrown.reason) || NOT_GIVEN.test(thrown.reason)))
        return undefined;
      throw thrown;
    });
  }

  async json<Schema extends z.ZodMiniType>(name: string, schema: Schema): Promise<z.output<Schema>> {
    return conform(schema, parseJson(await this.bytes(name), name), name);
  }

  async jsonIfPresent<Schema extends z.ZodMiniType>(
    name: string,
    schema: Schema,
  ): Promise<z.output<Schema> | undefined> {
    const bytes = await this.bytesIfPresent(name);
    return bytes && conform(schema, parseJson(bytes, name), name);
  }
}

export function unsupportedSetting(setting: string, value: unknown, file = 'config.json'): InferloomError {
  const reason = `In ${file}, "${setting}" is ${JSON.stringify(value).slice(0, 200)}, which is not supported.`;
  return failure('unsupported-model', reason, 'Export the model to ONNX and name that file.');
}
