// From texts to padded tensors of tokens.
import { allocate, failure, type Tensor } from '@inferloom/core';
import { textsOf } from '@inferloom/tensors/texts';
import type { Encoded, Tokeniser } from './tokeniser/tokeniser';

export const DEFAULT_MAX_LENGTH = 512;
/** Padding makes a list of short texts far larger than it came. */
const MAX_TOKENS = 2 ** 24;

export type TextRow = [text: string, pair?: string];
export type TokenTensors = Record<'ids' | 'mask' | 'types', Tensor>;

/** The rows of a step's inputs, each of which is a text or a list. One question may go with many passages. */
export function rowsOf(inputs: { text: unknown; pair?: unknown }): TextRow[] {
  const texts = textsOf(inputs.text, 'text');
  if (inputs.pair === undefined) return texts.map((text) => [text]);
  const pairs = textsOf(inputs.pair, 'pair');
  if (texts.length === 1 || texts.length === pairs.length)
    return pairs.map((pair, row) => [texts[row % texts.length] as string, pair]);
  const reason = `There are ${texts.length} texts and ${pairs.length} to pair them with.`;
  throw failure('invalid-input', reason, 'Give as many of each, or one text for all.');
}

/** Gives the function that encodes a row in at most `maxLength` tokens. */
export function rowEncoder(tokeniser: Tokeniser, maxLength: number, takesPairs: boolean): (row: TextRow) => Encoded {
  const [alone, paired] = tokeniser.specials;
  const added = takesPairs ? paired : alone;
  if (maxLength <= added)
    throw failure('invalid-config', `The ${added} special tokens leave no room for text.`, 'Raise "maxLength".');
  return ([text, pair]) => tokeniser.encode(text, pair, maxLength - (pair === undefined ? alone : paired));
}

export function padRows(rows: Encoded[], length: number, padId: number, type: 'int64' | 'int32'): TokenTensors {
  if (rows.length * length > MAX_TOKENS) {
    const reason = `${rows.length} texts of ${length} tokens are over the limit of ${MAX_TOKENS} tokens.`;
    throw failure('over-limit', reason, 'Send fewer at a time, or use forEach.');
  }
  const convert = (type === 'int64' ? BigInt : Number) as (value: number) => number;
  const padded = (filler: number, read: (row: Encoded) => number[]): Tensor => {
    const data = (allocate(type, rows.length * length) as Int32Array).fill(convert(filler));
    for (const [index, row] of rows.entries()) data.set(read(row).map(convert), index * length);
    return { type, shape: [rows.length, length], data };
  };
  return {
    ids: padded(padId, ({ ids }) => ids),
    mask: padded(0, ({ ids }) => ids.map(() => 1)),
    types: padded(0, ({ types }) => types),
  };
}
