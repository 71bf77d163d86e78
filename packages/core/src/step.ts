import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { Model, ModelInfo, ModelNeeds } from './model';
import type { StreamContext } from './run/stream';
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
  /** @internal The inputs that the config connects, and the outputs that it reads (`'all'` when it takes the whole). */
  wiring: { inputs: string[]; outputs: string[] | 'all' };
  signal: AbortSignal;
}

export interface RunContext<Options, Names extends string, State> {
  options: Options;
  models: ModelsFor<Options, Names, Model>;
  /** What `load` returned. */
  state: State;
  signal: AbortSignal;
  /** Set when the run is a frame of a stream, except inside a deferred group. */
  stream?: StreamContext;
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
  /** @internal It takes pictures that are on the GPU. Any other step gets them fetched. */
  gpu?: boolean;
  /** @internal By how much a large picture of this size may be reduced as it is decoded. See `reducedImage`. */
  reduction?(size: { width: number; height: number }, context: { options: Options; state: State }): number;
  /** @internal Neither it nor its result holds on to a picture that it was given. */
  borrows?: boolean;
  /** @internal Whether, for inputs like these, row i of each result comes from row i of each input alone. */
  rowwise?(inputs: ValuesOf<In>, options: Options): boolean;
  /** It remembers things from frame to frame of a stream, so it is never sent to a server. */
  stateful?: boolean;
  /** @internal Why it cannot run on this device, and so has to be sent to a server. */
  needsServer?: string;
  inputs: In;
  outputs: Out;
  /** @internal The inputs, outputs or needs that follow from its options, in place of those above. */
  ports?(options: Options): { inputs?: Fields; outputs?: Fields; models?: Record<string, ModelNeeds> };
  /** @internal What it has read from outside the config, by which a server tells it from its like. */
  identify?(state: State): string;
  /** Runs once for each use of the step, after its models have loaded. */
  load?(context: LoadContext<NoInfer<Options>, NoInfer<Names>>): Awaitable<State>;
  /** Runs for each item. Other steps share the inputs, so it must not change them. */
  run(inputs: ValuesOf<In>, context: RunContext<Options, Names, State>): Awaitable<NoInfer<ValuesOf<Out>> | Dropped>;
  /** The tensors that `run` would give, so that stacking no items still has a type and a shape. */
  shapes?(inputs: TensorSpecs, state: State): TensorSpecs;
  /** @internal The tensors that it takes, for a server's metadata. */
  accepts?(state: State): TensorSpecs;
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
