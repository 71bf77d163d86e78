import { namesUsed } from '@inferloom/core/config/names-used';

/** The steps of text-worker.ts that text pipelines use. They are named here, so that a page imports no pack. */
export const IN_TEXT_WORKER = /^(text\.\w+|model\.run|tensor\.(normalise|probabilities|softmax|topK))$/;

/** Whether a config can run in the text worker, which has the tokenisers and transformers in place of faces and images. */
export function isTextOnly(config: unknown): boolean {
  const names = [...namesUsed(config)];
  return names.some((name) => name.startsWith('text.')) && names.every((name) => IN_TEXT_WORKER.test(name));
}
