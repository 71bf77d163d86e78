import { InferloomError, type ModelInfo, reasonOf } from '@inferloom/core';
import { decodeText, whyNotJson } from '@inferloom/core/text-file';

/** Reads the text of an entry under `models`. Any fault names the entry, which also takes it out of the cache. */
export function readPlainFile<T>({ name, file }: ModelInfo, what: string, read: (text: string) => T): T {
  const { address, bytes } = file as NonNullable<ModelInfo['file']>;
  let text = '';
  try {
    text = decodeText(bytes, 'It', 'invalid-model');
    return read(text);
  } catch (thrown) {
    const isOurs = thrown instanceof InferloomError;
    throw new InferloomError(isOurs && thrown.code === 'unsupported-model' ? thrown.code : 'invalid-model', {
      reason: `${address} cannot be read as ${what}. ${thrown instanceof SyntaxError ? whyNotJson(text, thrown) : reasonOf(thrown)}`,
      remedy: isOurs ? thrown.remedy : 'Check that it is that file, and whole.',
      where: { model: name },
      cause: thrown,
    });
  }
}
