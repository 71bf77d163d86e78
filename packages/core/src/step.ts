import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { Model, ModelInfo, ModelNeeds } from './model';
import type { Fields, ValuesOf } from './values/kinds';
import type { TensorSpec } from './values/tensor';

const DROPPED = Symbol.for('inferloom.dropped');

export interface Dropped {
  readonly [DROPPED]: string;
}

/**
 * Return this from `run` for an item that cannot be used, such as a box with no area. A `forEach`
 * leaves the item out and goes on. Outside one, the run fails with this reason.
 */
export function drop(reason: string): Dropped {
  return { [DROPPED]: reason };
}

export function dropReason(result: unknown): string | undefined {
  return (result as Partial<Dropped> | null | undefined)?.[DROPPED];
}

type Awaitable<T> = T | Promise<T>;

/** A model for each option that names one; `undefined` where that option may be left out. */
type ModelsFor<Options, Names extends string, M> = {
  [Name in Names]: Name extends keyof Options ? (undefined extends Options[Name] ? M | undefined : M) : M;
};

export interface LoadContext<Options, Names extends string> {
  options: Options;
  models: ModelsFor<Options, Names, ModelInfo>;
  /** The inputs that the config connects, and the outputs that it reads (`'all'` when it takes the whole). */
  wiring: { inputs: string[]; outputs: string[] | 'all' };
  signal: AbortSignal;
}

/** The stream that a step runs in. */
export interface StreamContext {
  /** The step's own memory, for as long as the stream lasts. `create` runs on its first frame. */
  remember<T>(create: () => T): T;
  /** Counts the frames that were run, from 0. */
  frame: number;
  /** When the frame was taken, in milliseconds. */
  time: number;
  /** How many times the worker has been replaced. Each time, what steps remembered is lost. */
  epoch: number;
  /** The models of deferred groups have not all arrived, so work that is left to them will wait. */
  isLoading: boolean;
}

export interface RunContext<Options, Names extends string, State> {
  options: Options;
  models: ModelsFor<Options, Names, Model>;
  /** What `load` returned. */
  state: State;
  signal: AbortSignal;
  /** Set when the run is a frame of a stream, except inside a deferred group. */
  stream?: StreamContext;
  /**
   * Frees something that the step allocated for this run, such as a GPU buffer that later steps read. `free` is called once
   * the run has ended, however it ends. The pipeline's outputs must not share that memory.
   */
  onRunEnd(free: () => unknown): void;
}

/** How a step can take its images. Without this, it gets `{ width, height, data }` in memory, and may keep them. */
export interface ImageAccess<Options, State> {
  /** Its images, and tensors made of them, may be on the GPU. It uses their `storage`, or calls `toMemory`. */
  gpu?: boolean;
  /** Neither it nor its result keeps an image's pixels, so the next run may overwrite them. */
  borrow?: boolean;
  /**
   * The factor by which an image of this size may be smaller along each side. A large JPEG is decoded at a half, a quarter
   * or an eighth of its size if all its readers allow it. Its `storage.location` is then `'file'`.
   */
  maxReduction?(size: { width: number; height: number }, context: { options: Options; state: State }): number;
}

export type TensorSpecs = Record<string, TensorSpec | undefined>;

export interface Step<
  Name extends string = string,
  In extends Fields = Fields,
  Out extends Fields = Fields,
  Written = unknown,
  Options = unknown,
  Names extends string = string,
  State = unknown,
> {
  /** What a config writes after `use`. */
  name: Name;
  description?: string;
  /** Checks `with`. Any Standard Schema: Zod, Valibot, ArkType and others. */
  options?: StandardSchemaV1<Written, Options>;
  /** The options whose value is the name of one of the config's models. */
  models?: Record<Names, ModelNeeds>;
  /** Lets it take images without the cost of a read-back, a fresh buffer or a full decoding. */
  images?: ImageAccess<NoInfer<Options>, NoInfer<State>>;
  /**
   * Whether row i of each result depends only on row i of each input, for inputs like these. If every step says so, many
   * rows of a table go through the pipeline as one tensor.
   */
  rowwise?(inputs: ValuesOf<In>, options: Options): boolean;
  /** It remembers things from frame to frame of a stream, so it is never sent to a server. */
  stateful?: boolean;
  /** Says why it cannot run on this device. It is then always sent to a server. */
  needsServer?: string;
  inputs: In;
  outputs: Out;
  /** Replaces `inputs`, `outputs` or `models` for one use of the step, where they depend on its options. */
  ports?(options: Options): { inputs?: Fields; outputs?: Fields; models?: Record<string, ModelNeeds> };
  /**
   * Identifies what `load` read from outside the config, such as the hash of a script. It is part of the id under which a
   * server offers the step, so replicas that read different things do not stand in for each other.
   */
  fingerprint?(state: State): string;
  /** Runs once for each use of the step, after its models have loaded. */
  load?(context: LoadContext<NoInfer<Options>, NoInfer<Names>>): Awaitable<State>;
  /** Runs for each item. Other steps share the inputs, so it must not change them. */
  run(inputs: ValuesOf<In>, context: RunContext<Options, Names, State>): Awaitable<NoInfer<ValuesOf<Out>> | Dropped>;
  /** The tensors that `run` would give, so that stacking no items still has a type and a shape. */
  shapes?(inputs: TensorSpecs, state: State): TensorSpecs;
  /** The tensors that it takes, which a server reports in its metadata. */
  inputShapes?(state: State): TensorSpecs;
  dispose?(state: State): Awaitable<void>;
}

// biome-ignore lint/suspicious/noExplicitAny: the supertype of all steps, whose parameters are both read and written
export type AnyStep = Step<string, any, any, any, any, any, any>;

/**
 * Defines a step, with the types of `run` inferred from its kinds and options.
 *
 * @example
 * const area = defineStep({
 *   name: 'box.area',
 *   inputs: { box: { width: 'number', height: 'number' } },
 *   outputs: { area: 'number' },
 *   run: ({ box }) => ({ area: box.width * box.height }),
 * });
 */
export function defineStep<
  const Name extends string,
  const In extends Fields,
  const Out extends Fields,
  Written = Record<string, never>,
  Options = Record<string, never>,
  Names extends string = never,
  State = undefined,
>(step: Step<Name, In, Out, Written, Options, Names, State>): Step<Name, In, Out, Written, Options, Names, State> {
  return step;
}
