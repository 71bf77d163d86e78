import { InferloomError, type ModelInfo, reasonOf } from '@inferloom/core';

/** Reads the text of an entry under `models`. Any fault names the entry, which also takes it out of the cache. */
export function readPlainFile<T>({ name, file }: ModelInfo, what: string, read: (text: string) => T): T {
  const { address, bytes } = file as NonNullable<ModelInfo['file']>;
  try {
    return read(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (thrown) {
    const isOurs = thrown instanceof InferloomError;
    throw new InferloomError(isOurs && thrown.code === 'unsupported-model' ? thrown.code : 'invalid-model', {
      reason: `${address} cannot be read as ${what}. ${reasonOf(thrown)}`,
      remedy: isOurs ? thrown.remedy : 'Check that it is that file, whole and saved as UTF-8.',
      where: { model: name },
      cause: thrown,
    });
  }
}
