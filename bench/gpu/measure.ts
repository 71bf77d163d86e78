import type { Image } from '../../packages/core/src';
import type { Outputs, Run, Runner } from './ways/runner';

/** A row runs until it has had this many runs and this much time: once to warm up, and once to be timed. */
export interface Budget {
  runs: number;
  ms: number;
}

export interface Times {
  /** Loading, and the first run. */
  startMs: number;
  medianMs: number;
  p90Ms: number;
}

export interface Measured {
  outputs: Outputs;
  by?: string;
  times?: Times;
}

type Call = () => Promise<Run>;

async function repeat(calls: Call[], { runs, ms }: Budget): Promise<{ samples: number[]; last: Run }> {
  const samples: number[] = [];
  const end = performance.now() + ms;
  let last!: Run;
  while (samples.length < runs || performance.now() < end) {
    for (const call of calls) {
      last = await call();
      samples.push(last.ms);
    }
  }
  return { samples: samples.sort((a, b) => a - b), last };
}

/**
 * Gives the outputs for the first frame, and the times if there is a budget. The call before is always for the second
 * frame, so a way that gives a result again fails its check.
 */
export async function measure(
  { open, callsToSettle = 1 }: { open(): Promise<Runner>; callsToSettle?: number },
  frames: Image[],
  budget?: Budget,
): Promise<Measured> {
  const start = performance.now();
  const runner = await open();
  const openMs = performance.now() - start;
  const [checked, other] = frames.map(runner) as [Call, Call];
  const called = performance.now();
  await other();
  const startMs = openMs + performance.now() - called;
  for (let call = 1; call < callsToSettle; call++) await other();
  if (!budget) {
    const { outputs, by } = await checked();
    return { outputs, by };
  }

  await repeat([other, checked], budget);
  const { samples, last } = await repeat([other, checked], budget);
  const at = (share: number): number => samples[Math.ceil(share * samples.length) - 1] as number;
  return { outputs: last.outputs, by: last.by, times: { startMs, medianMs: at(0.5), p90Ms: at(0.9) } };
}
