import type { Pack } from '@inferloom/runtime/service/pack';
import type { ArrayStep } from './arrays/index';
import { runModel } from './model-run';
import { probabilities } from './probabilities';
import { at, transpose } from './rearrange';
import { normalise, softmax, topK } from './tensor';

export const tensorSteps = [runModel, softmax, probabilities, topK, normalise, transpose, at];
export type TensorStep = (typeof tensorSteps)[number];

export const tensorsPack: Pack<TensorStep | ArrayStep> = {
  steps: tensorSteps,
  lazySteps: { prefixes: ['tensor.'], load: async () => (await import('./arrays/index')).arraySteps },
};
