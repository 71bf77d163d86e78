import { runModel } from './model-run';
import { probabilities } from './probabilities';
import { at, transpose } from './rearrange';
import { normalise, softmax, topK } from './tensor';

export const tensorSteps = [runModel, softmax, probabilities, topK, normalise, transpose, at];
export type TensorStep = (typeof tensorSteps)[number];
