// The process of one row. It answers one request, and its parent ends it.
import { reasonOf } from '../../packages/core/src';
import { FRAME, FRAME_FILES, readData } from './archive';
import { type Budget, type Measured, measure } from './measure';
import { setPageGlobals } from './page/globals';
import { type Way, WORK } from './rows';

export interface Request {
  work: string;
  way: string;
  budget?: Budget;
}

export type Answer = Measured | { failure: string };

const answer = (message: Answer): void => void process.send?.(message);

process.on('uncaughtException', (thrown) => answer({ failure: reasonOf(thrown) }));
process.on('disconnect', () => process.exit());
process.on('message', async ({ work, way, budget }: Request) => {
  setPageGlobals();
  const found = WORK.find(({ name }) => name === work)?.ways.find(({ name }) => name === way) as Way;
  const frames = FRAME_FILES.map((file) => ({ ...FRAME, data: new Uint8ClampedArray(readData(file)) }));
  answer(await measure(found, frames, budget));
});
