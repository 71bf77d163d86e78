import { parse } from './parse';
import { score } from './score';
import { fromTensor, toTensor } from './tensors';
import { transform } from './transform';

export const tableSteps = [parse, toTensor, fromTensor, score, transform];
export type TableStep = (typeof tableSteps)[number];
