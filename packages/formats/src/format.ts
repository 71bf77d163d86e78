import {
  failure,
  type InferloomError,
  type ModelFiles,
  type Postprocessing,
  type Preprocessing,
  type TextSettings,
} from '@inferloom/core';
import { parseJsonFile } from '@inferloom/core/text-file';
import * as z from 'zod/mini';
import type { Runnable } from './runnable';

/** What a format's reader gives. */
export interface ReadModel {
  runnable: Runnable;
  /** The name of the file's format, such as `PMML`. `readModel` fills it in for a reader that knows only one. */
  format?: string;
  labels?: string[];
  preprocessing?: Preprocessing;
  postprocessing?: Postprocessing;
  text?: TextSettings;
  /** An ONNX file has something for `withMetadata` to read. */
  hasMetadata?: boolean;
  /** Names a network whose weights are published in several different files. */
  identity?: string;
  /** For the pipeline's `notices`. */
  notices?: string[];
}

export function damaged({ address, bytes }: ModelFiles, what: string, cause?: unknown): InferloomError {
  const remedy = 'If it was cut off or altered, get it again; else see docs/reference/formats.md for the formats.';
  return failure('invalid-model', `${address} (${bytes.length} bytes) ${what}`, remedy, cause);
}

export function parseJson<T>(bytes: Uint8Array, name: string): T {
  const title = `${name} (${bytes.length} bytes)`;
  return parseJsonFile(bytes, title, 'invalid-model', 'Correct it, or get the file again.') as T;
}

/** A length, an offset or a count. */
export const whole = z.int().check(z.gte(0));

/** Checks the part of a JSON file that a reader relies on. */
export function conform<Schema extends z.ZodMiniType>(schema: Schema, json: unknown, name: string): z.output<Schema> {
  const result = schema.safeParse(json);
  if (result.success) return result.data;
  const key = result.error.issues[0]?.path.join('.');
  const reason = key ? `${name} has a missing or wrong value at "${key}".` : `${name} has the wrong structure.`;
  throw failure('invalid-model', reason, 'Get the file again, or save the model anew.');
}
