import {
  failure,
  type InferloomError,
  type ModelFiles,
  type Preprocessing,
  type Program,
  reasonOf,
} from '@inferloom/core';

/** What a format's reader gives. */
export interface ReadModel {
  program: Program;
  labels?: string[];
  preprocessing?: Preprocessing;
}

export function damaged({ address, bytes }: ModelFiles, what: string, cause?: unknown): InferloomError {
  const reason = `${address} (${bytes.length} bytes) ${what}`;
  return failure(
    'invalid-model',
    reason,
    'If it was cut off or altered, get it again; else see docs/models.md for the formats.',
    cause,
  );
}

export function parseJson<T>(bytes: Uint8Array, name: string): T {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch (thrown) {
    throw failure(
      'invalid-model',
      `${name} (${bytes.length} bytes) is not valid JSON: ${reasonOf(thrown)}`,
      'Get the file again.',
      thrown,
    );
  }
}
