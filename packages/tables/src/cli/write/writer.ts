import { failure } from '@inferloom/core';
import type { Results } from '../scorer';
import type { Block } from '../table';

export interface ScoredBlock extends Pick<Block, 'lines'>, Results {
  input: string;
  /** The cells of each column that is kept. */
  kept: unknown[][];
  /** The batch's time, shared among its rows. */
  ms: number;
}

/** Turns results into text, which it may hold back until `end`. */
export interface Writer {
  format(block: ScoredBlock): string | Uint8Array;
  end(): string | Uint8Array;
}

export const ERROR_COLUMN = 'error';

export function checkNames(names: string[]): void {
  const seen = new Set<string>();
  const twice = names.find((name) => seen.size === seen.add(name).size);
  if (twice !== undefined)
    throw failure(
      'invalid-options',
      `The results would have two columns named "${twice}".`,
      'Rename the column or the output, or use --json.',
    );
}
