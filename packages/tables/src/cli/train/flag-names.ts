import { InferloomError } from '@inferloom/core';

/** The options that the trainer's remedies name. */
const OPTIONS = /"(task|columns|ignore|categories|missing|hidden|maxCategories|learningRate|classWeights)"/g;

const flagOf = (_: string, option: string): string =>
  `--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

/** Rewrites the trainer's errors to name the command's flags. */
export async function withFlagNames<T>(work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (thrown) {
    if (!(thrown instanceof InferloomError)) throw thrown;
    const { code, reason, remedy, where } = thrown;
    const key = where.key?.replace(/^option "(\w+).*/, flagOf);
    throw new InferloomError(code, { reason, remedy: remedy.replace(OPTIONS, flagOf), where: { ...where, key } });
  }
}
