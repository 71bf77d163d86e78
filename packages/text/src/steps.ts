import { embed, embedLabels, embedList } from './embed';
import { logits, rerank } from './logits';
import { pool } from './pool';
import { tokenise } from './tokenise';

export const textSteps = [embed, embedList, embedLabels, logits, rerank, tokenise, pool];
export type TextStep = (typeof textSteps)[number];
