import { choice, count, defineStep, described, optional, options, withDefault } from '@inferloom/core';
import { readPlainFile } from '@inferloom/tensors/plain-file';
import * as z from 'zod/mini';
import { describeFile } from './tokeniser/description';
import { Tokeniser } from './tokeniser/tokeniser';
import { DEFAULT_MAX_LENGTH, padRows, rowEncoder, rowsOf } from './tokens';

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
    const tokeniser = readPlainFile(
      models.tokeniser,
      'a tokeniser',
      (text) => new Tokeniser(describeFile(text, given.lowerCase, given.specialTokens), given),
    );
    const maxLength = given.maxLength ?? tokeniser.maxLength ?? DEFAULT_MAX_LENGTH;
    const encode = rowEncoder(tokeniser, maxLength, wiring.inputs.includes('pair'));
    return { encode, maxLength, padId: tokeniser.padId };
  },
  run(inputs, { options: { padding, multipleOf, type }, state: { encode, maxLength, padId } }) {
    const encoded = rowsOf(inputs).map(encode);
    const longest = encoded.reduce((most, { ids }) => Math.max(most, ids.length), 1);
    const length = padding === 'max' ? maxLength : Math.min(maxLength, Math.ceil(longest / multipleOf) * multipleOf);
    return padRows(encoded, length, padId, type);
  },
});
