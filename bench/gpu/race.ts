import type { Answer, Request } from './answer';
import type { Budget, Times } from './measure';
import type { Outputs } from './ways/runner';
import type { Work } from './work';

export interface Adapter {
  name: string;
  isSoftware: boolean;
  hasHalves: boolean;
}

export const adapterOf = ({ info, features }: GPUAdapter): Adapter => ({
  name: [info.device.replace(/-$/, ''), info.vendor, info.architecture, info.description].filter(Boolean).join(', '),
  // Dawn sets it for every device of Vulkan's type CPU.
  isSoftware: info.isFallbackAdapter,
  hasHalves: features.has('shader-f16'),
});

export interface Row {
  work: string;
  way: string;
  by?: string;
  multiplyAdds?: number;
  /** From the reference, which has none. */
  error?: number;
  failure?: string;
  /** Only for a right result on a real GPU. */
  times?: Times;
}

const BUDGET: Budget = { runs: 20, ms: 1500 };
const LIMIT_MS = { hardware: 120_000, software: 3_600_000 };

/** The largest over the outputs of: the length of the difference, over the length of what is expected. */
export function errorOf(found: Outputs, expected: Outputs): number {
  const errors = Object.entries(expected).map(([name, theirs]) => {
    const ours = found[name];
    if (ours?.length !== theirs.length) return Number.POSITIVE_INFINITY;
    let [error, size] = [0, 0];
    for (let i = 0; i < theirs.length; i++) {
      error += ((ours[i] as number) - (theirs[i] as number)) ** 2;
      size += (theirs[i] as number) ** 2;
    }
    // Empty outputs give NaN, and fail: they would prove nothing.
    return Math.sqrt(error / size);
  });
  return Math.max(...errors);
}

/** Checks each way against its work's reference, one at a time. On a software adapter nothing is timed. */
export async function* race(
  works: Work[],
  { isSoftware }: Adapter,
  run: (request: Request, limitMs: number) => Promise<Answer>,
): AsyncGenerator<Row> {
  const [budget, limitMs] = isSoftware ? [undefined, LIMIT_MS.software] : [BUDGET, LIMIT_MS.hardware];
  for (const { name: work, ways, multiplyAdds } of works) {
    let expected: Outputs | undefined;
    for (const { name: way, mostError, isUntimed } of ways) {
      const answer = await run({ work, way, budget: isUntimed ? undefined : budget }, limitMs);
      if ('failure' in answer) {
        yield { work, way, ...answer };
        if (expected) continue;
        break;
      }
      const { outputs, by, times } = answer;
      const error = expected && errorOf(outputs, expected);
      expected ??= outputs;
      const isRight = error === undefined || error <= mostError;
      yield {
        work,
        way,
        by,
        multiplyAdds,
        error,
        ...(isRight ? { times } : { failure: `More than ${mostError} from the reference.` }),
      };
    }
  }
}
