import { parse } from './parse';
import { score } from './score';
import { fromTensor, toTensor } from './tensors';

export const tableSteps = [parse, toTensor, fromTensor, score];
export type TableStep = (typeof tableSteps)[number];
