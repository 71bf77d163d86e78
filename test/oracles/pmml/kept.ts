import { readFileSync } from 'node:fs';
import { rowsFor } from './rows';
import { WRITTEN } from './written';

export const RECORDED = 'test/oracles/pmml/recorded.jsonl';

/** The cases whose answers from JPMML are kept, a line each. */
export const KEPT = [
  'tree defaultChild returnLastPrediction',
  'trees none returnLastPrediction',
  'kind weightedAverage skipSegment',
  'regression sold probit',
  'general multinomial',
  'network arctan',
  'treatments',
  'expressions',
].map((name, index) => ({
  name,
  xml: WRITTEN[name],
  rows: rowsFor(Buffer.from(WRITTEN[name]), name === 'expressions' ? 12 : 40, 0.1),
  recorded: () => JSON.parse(readFileSync(RECORDED, 'utf8').split('\n')[index]),
}));
