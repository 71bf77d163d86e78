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

export interface Timings {
  /** The whole run, as its caller waited for it. */
  totalMs: number;
  /** Decoding the inputs. */
  inputsMs: number;
  steps: Record<string, StepTiming>;
  models: Record<string, ModelTiming>;
}
