import { refuse } from '../../errors';

/** A layer's weights may be this many, or so many times those in the file. */
const [FREE_WEIGHTS, MOST_GROWTH] = [2 ** 22, 16];

/** For a lowering that repeats weights or fills them out with zeros, which a few bytes of a file could ask for without end. */
export function checkGrowth(made: number, given: number, what: string): void {
  if (made > Math.max(FREE_WEIGHTS, MOST_GROWTH * given)) refuse(what);
}
