import { pool } from './pool';
import { tokenise } from './tokenise';

export const textSteps = [tokenise, pool];
export type TextStep = (typeof textSteps)[number];
