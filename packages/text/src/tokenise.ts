import {
  allocate,
  choice,
  count,
  defineStep,
  described,
  failure,
  optional,
  options,
  type Tensor,
  withDefault,
} from '@inferloom/core';
import { readPlainFile } from '@inferloom/tensors/plain-file';
import { textsOf } from '@inferloom/tensors/texts';
import * as z from 'zod/mini';
import { type Encoded, Tokeniser } from './tokeniser';

const DEFAULT_MAX_LENGTH = 512;
/** Padding makes a list of short texts far larger than it came. */
const MAX_TOKENS = 2 ** 24;

export const tokenise = defineStep({
  name: 'text.tokenise',
  description:
    'Turns a text, or a list of them, into tensors `[N,T]` of token ids, their mask and their segments. See [text.md](../guides/text.md).',
  options: options({
    tokeniser: described('The entry under `models` that is a `tokenizer.json` or a WordPiece `vocab.txt`.', z.string()),
    specialTokens: withDefault('Adds `[CLS]` and `[SEP]`, or whatever the tokeniser has.', z.boolean(), true),
    maxLength: optional("Cuts longer texts, counting special tokens. By default the file's, or else 512.", count),
    padding: withDefault(
      'Pads to the `longest` text, or with `max` to `maxLength`.',
      choice('longest', 'max'),
      'longest',
    ),
    multipleOf: withDefault('Rounds `longest` up, so that more items and requests can share a batch.', count, 1),
    lowerCase: optional(
      'For a `vocab.txt`: lowers the case and strips accents. By default it does, unless the file has capitalised words.',
      z.boolean(),
    ),
    type: withDefault("The tensors' type.", choice('int64', 'int32'), 'int64'),
  }),
  models: { tokeniser: { file: true } },
  inputs: { text: 'json', 'pair?': 'json' },
  outputs: { ids: 'tensor', mask: 'tensor', types: 'tensor' },
  load({ options: given, models, wiring }) {
    const { tokeniser, specials } = readPlainFile(models.tokeniser, 'a tokeniser', (text) => {
      const read = new Tokeniser(text, given);
      return {
        tokeniser: read,
        specials: [read.countSpecials(false), read.countSpecials(wiring.inputs.includes('pair'))],
      };
    });
    const [alone = 0, paired = 0] = specials;
    const maxLength = given.maxLength ?? tokeniser.maxLength ?? DEFAULT_MAX_LENGTH;
    if (maxLength > paired) return { tokeniser, maxLength, alone, paired };
    throw failure('invalid-config', `The ${paired} special tokens leave no room for text.`, 'Raise "maxLength".');
  },
  run(inputs, { options: { padding, multipleOf, type }, state: { tokeniser, maxLength, alone, paired } }) {
    const texts = textsOf(inputs.text, 'text');
    const pairs = inputs.pair === undefined ? undefined : textsOf(inputs.pair, 'pair');
    // One question may go with many passages.
    const rows = texts.length === 1 ? (pairs?.length ?? 1) : texts.length;
    if (pairs && pairs.length !== rows) {
      const reason = `There are ${texts.length} texts and ${pairs.length} to pair them with.`;
      throw failure('invalid-input', reason, 'Give as many of each, or one text for all.');
    }
    const budget = maxLength - (pairs ? paired : alone);
    const encoded = Array.from({ length: rows }, (_, row) =>
      tokeniser.encode(texts[row % texts.length] as string, pairs?.[row], budget),
    );
    const longest = encoded.reduce((most, { ids }) => Math.max(most, ids.length), 1);
    const length = padding === 'max' ? maxLength : Math.min(maxLength, Math.ceil(longest / multipleOf) * multipleOf);
    if (rows * length > MAX_TOKENS) {
      const reason = `${rows} texts of ${length} tokens are over the limit of ${MAX_TOKENS} tokens.`;
      throw failure('over-limit', reason, 'Send fewer at a time, or use forEach.');
    }

    const padded = (filler: number, read: (row: Encoded) => number[]): Tensor => {
      const convert = type === 'int64' ? BigInt : Number;
      const data = (allocate(type, rows * length) as Int32Array).fill(convert(filler) as number);
      for (const [index, row] of encoded.entries())
        data.set(
          read(row).map((n) => convert(n) as number),
          index * length,
        );
      return { type, shape: [rows, length], data };
    };
    return {
      ids: padded(tokeniser.padId, ({ ids }) => ids),
      mask: padded(0, ({ ids }) => ids.map(() => 1)),
      types: padded(0, ({ types }) => types),
    };
  },
});
