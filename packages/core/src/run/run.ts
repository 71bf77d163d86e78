import type { Model, ModelInfo } from '../model';
import type { Captured } from '../plan/parts';
import type { Plan, PlanNode, StepNode } from '../plan/plan';
import type { RunContext } from '../step';
import type { Binding } from './batching';
import type { RunResources } from './resources';
import type { Deferred, StreamState } from './stream';
import type { WorkTimings } from './timings';

export type Row = Record<string, unknown>;

/** What loading a plan leaves for its runs. */
export interface Loaded {
  plan: Plan;
  states: ReadonlyMap<StepNode, unknown>;
  /** Loads a step that has no state yet, with its models. */
  loadStep(node: StepNode): Promise<unknown>;
  /** The states that `shapes` needs, without a download where the server has sent the models' metadata. */
  statesForShapes(steps: StepNode[]): Promise<ReadonlyMap<StepNode, unknown>>;
  /** A model of a loaded step. */
  bind(model: string, binding: Binding): Model;
  offload?: Offload;
  nextTask(): Promise<void>;
}

/** Decides, run by run, where the nodes that may go to a server do run. */
export interface Offload {
  parts: ReadonlySet<PlanNode>;
  /** The server's metadata for a model. */
  infoOf(model: string): ModelInfo | undefined;
  run(node: PlanNode, captured: Captured[], signal: AbortSignal, here: LocalPart): Promise<PartResult>;
}

/** The way to run a part on this device. */
export interface LocalPart {
  load(): Promise<unknown>;
  run(): Promise<PartResult>;
}

/** Runs a step on one item. `index` is the item's place in each `forEach` around it. */
export type StepRunner = (
  node: StepNode,
  inputs: Row,
  context: RunContext<unknown, string, unknown>,
  index: number[],
) => Promise<unknown>;

export interface RunSettings {
  /** Makes the run a frame of this stream. */
  stream?: StreamState;
  /** The owner of the inputs' memory, which then owns what the steps allocate too. */
  resources?: RunResources;
  /** The most items that one `forEach` may have, over all the rows around it. */
  maxItems?: number;
  /** How many items a step works on at a time. */
  itemsAtOnce?: number;
  /** Sees each step's inputs first, and may stop the run by throwing. */
  beforeStep?(node: StepNode, inputs: Row): void;
  /** Called in place of each step's `run`, to watch it. */
  runItem?: StepRunner;
}

export interface RunResult {
  outputs: Row;
  timings: WorkTimings;
  /** What a stream's frame has left for later. */
  deferred: Deferred[];
}

export interface PartResult {
  /** The node's value for each item; `null` for one that was skipped or dropped. */
  rows: unknown[];
  /** The items that were dropped, each with its reason. */
  dropped: [row: number, reason: string][];
  timings: WorkTimings;
}

/** One run, while it lasts. */
export interface Run extends Loaded, RunSettings, Pick<RunResult, 'timings' | 'deferred'> {
  signal: AbortSignal;
  resources: RunResources;
}
