export interface StepTiming {
  /** From the step's start to its end, with its models. Steps that overlap each count the shared time. */
  ms: number;
  /** How many items it ran on: 0 when it was skipped. */
  items: number;
}

export interface ModelTiming {
  ms: number;
  /** Fewer than `items` when they were batched. */
  calls: number;
  items: number;
}

/** What crossed the network for offloaded steps. */
export interface Traffic {
  requests: number;
  sentBytes: number;
  receivedBytes: number;
}

export interface Timings {
  /** The whole run, as its caller waited for it. */
  totalMs: number;
  /** Decoding the inputs. */
  inputsMs: number;
  steps: Record<string, StepTiming>;
  models: Record<string, ModelTiming>;
  /** Set when a step ran on the server. */
  network?: Traffic;
}

/** The part of the timings that the steps make. */
export type WorkTimings = Pick<Timings, 'steps' | 'models' | 'network'>;

function sum<Counts extends object>(total: Counts | undefined, more: Counts): Counts {
  const entries = Object.entries(more).map(([key, value]) => [key, value + (total?.[key as keyof Counts] ?? 0)]);
  return Object.fromEntries(entries);
}

/** Adds to the first, and gives it back. */
export function addTimings<Total extends WorkTimings>(total: Total, { steps, models, network }: WorkTimings): Total {
  for (const [name, timing] of Object.entries(steps)) total.steps[name] = sum(total.steps[name], timing);
  for (const [name, timing] of Object.entries(models)) total.models[name] = sum(total.models[name], timing);
  if (network) total.network = sum(total.network, network);
  return total;
}
