import { type Image, reasonOf } from '../../packages/core/src';
import { type Budget, type Measured, measure } from './measure';
import type { Host, Way, Work } from './work';

export interface Request {
  work: string;
  way: string;
  budget?: Budget;
}

export type Answer = Measured | { failure: string };

export async function answerTo(
  { work, way, budget }: Request,
  works: Work[],
  host: Host,
  frames: Image[],
): Promise<Answer> {
  const { ways } = works.find(({ name }) => name === work) as Work;
  const { prepare, callsToSettle } = ways.find(({ name }) => name === way) as Way;
  try {
    return await measure({ open: await prepare(host), callsToSettle }, frames, budget);
  } catch (thrown) {
    return { failure: reasonOf(thrown) };
  }
}
