// A model that is fed through its repository's own tokeniser.
import {
  count,
  described,
  failure,
  InferloomError,
  type Model,
  type ModelInfo,
  optional,
  quoted,
  reasonOf,
  type Tensor,
} from '@inferloom/core';
import * as z from 'zod/mini';
import { LengthQueue } from './length-queue';
import { repositoryTokeniser } from './tokeniser/repository';
import type { Encoded, Tokeniser } from './tokeniser/tokeniser';
import { DEFAULT_MAX_LENGTH, padRows, rowEncoder, type TextRow, type TokenTensors } from './tokens';

export const textModelOptions = {
  model: described('A checkpoint, or an ONNX file, with its tokeniser in the same repository or folder.', z.string()),
  maxLength: optional("Cuts longer texts, counting special tokens. By default the repository's, or else 512.", count),
};

const INPUTS: Record<string, keyof TokenTensors> = {
  input_ids: 'ids',
  attention_mask: 'mask',
  token_type_ids: 'types',
};
/** A longer list is sorted in parts, so that its tokens are never all in memory and other runs get a turn. */
const TEXTS_AT_ONCE = 256;

interface Settings<Result> {
  maxLength?: number;
  takesPairs?: boolean;
  /** The model's output, and what one text's part of it becomes. */
  output: string;
  read(output: Tensor, mask: Tensor): Result;
}

export type RunTexts<Result> = (model: Model, rows: TextRow[]) => Promise<Result[]>;

export function loadTextModel<Result>(info: ModelInfo, settings: Settings<Result>): RunTexts<Result> {
  const { output, read, takesPairs = false } = settings;
  const names = info.inputs.map(({ name }) => name);
  if (!names.includes('input_ids') || !names.every((name) => Object.hasOwn(INPUTS, name))) {
    const reason = `The model "${info.name}" takes ${quoted(names)}, and not the tokens of a text.`;
    throw failure('unsupported-model', reason, `Name one whose inputs are among ${quoted(Object.keys(INPUTS))}.`);
  }
  const tokeniser = tokeniserOf(info);
  const { maxLength: own = DEFAULT_MAX_LENGTH, positions = Infinity, padding, lowerCase } = info.text ?? {};
  if ((settings.maxLength ?? 0) > positions) {
    const reason = `"maxLength" is ${settings.maxLength}, but the model "${info.name}" takes at most ${positions} tokens.`;
    throw failure('invalid-config', reason, 'Lower it, and split a longer text yourself.');
  }
  const fixedLength = info.inputs[0]?.shape?.[1] ?? (padding === 'max' ? own : undefined);
  const encode = rowEncoder(tokeniser, Math.min(settings.maxLength ?? own, fixedLength ?? Infinity), takesPairs);
  // Without a mask, padding would change the result.
  const queue = new LengthQueue(names.includes('attention_mask'));

  async function runPadded(model: Model, encoded: Encoded, length: number): Promise<Result> {
    const tensors = padRows([encoded], length, tokeniser.padId, 'int64');
    const inputs = Object.fromEntries(names.map((name) => [name, tensors[INPUTS[name] as keyof TokenTensors]]));
    return read((await model.run(inputs, [output]))[output] as Tensor, tensors.mask);
  }

  return async (model, rows) => {
    const results: Result[] = [];
    for (let first = 0; first < rows.length; first += TEXTS_AT_ONCE) {
      const started = rows
        .slice(first, first + TEXTS_AT_ONCE)
        .map((row) => encode(lowerCase ? (row.map((text) => text?.toLowerCase()) as TextRow) : row))
        .map((encoded) => queue.add(fixedLength ?? encoded.ids.length, (length) => runPadded(model, encoded, length)));
      results.push(...(await Promise.all(started)));
    }
    return results;
  };
}

function tokeniserOf({ name: model, text }: ModelInfo): Tokeniser {
  try {
    if (text && Object.keys(text.tokeniser).length > 0) return repositoryTokeniser(text.tokeniser);
    throw failure('invalid-model', 'There is none.', 'Name a repository or folder that has a tokenizer.json.');
  } catch (cause) {
    const known = cause instanceof InferloomError ? cause : undefined;
    throw new InferloomError(known?.code ?? 'invalid-model', {
      reason: `The model's tokeniser cannot be read. ${reasonOf(cause)}`,
      remedy: known?.remedy ?? 'Check that its files are whole.',
      where: { model },
      cause,
    });
  }
}
