import type { ModelInfo } from '@inferloom/core';

/** As checkpoints and their exports name an encoder's outputs. */
const ENCODED = /^((sentence_)?embedding|(image|text)_embeds|pooler_output|last_hidden_state)$/;

/** What its outputs' names show a model to be, if it is no classifier. */
export function otherKindOf({ outputs }: Pick<ModelInfo, 'outputs'>): 'embedder' | 'detector' | undefined {
  if (outputs.some(({ name }) => name === 'pred_boxes')) return 'detector';
  return outputs.length > 0 && outputs.every(({ name }) => ENCODED.test(name)) ? 'embedder' : undefined;
}
