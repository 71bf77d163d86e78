import { runModel } from './model-run';
import { normalise, softmax, topK } from './tensor';

export const tensorSteps = [runModel, softmax, topK, normalise];
export type TensorStep = (typeof tensorSteps)[number];
