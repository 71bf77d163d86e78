import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { Condition, Config, ModelConfig, ModelSource, NodeConfig, RunOn } from './config/types';
import { failure } from './errors';
import type { AnyStep } from './step';
import type { Image } from './values/image';
import type { Fields, ValueOf, ValuesOf } from './values/kinds';
import type { Tensor } from './values/tensor';

declare const TYPES: unique symbol;
declare const MODELS: unique symbol;
declare const UNTYPED: unique symbol;
const PATH = Symbol('path');

/** A config that carries the kinds of its inputs, the types of its outputs and its models' names. It is still plain data. */
export interface TypedConfig<In extends Fields = Fields, Out = unknown, Models extends string = string> extends Config {
  inputs: In;
  readonly [TYPES]?: Out;
  readonly [MODELS]?: Models;
}

/** The names of a config's models, or any name if its type does not say. */
export type ModelNames<C> = C extends unknown
  ? typeof MODELS extends keyof C
    ? NonNullable<C[typeof MODELS]>
    : string
  : never;

interface Handle<T, Skippable extends boolean = boolean> {
  readonly [PATH]: string;
  readonly [TYPES]?: { value: T; skippable: Skippable };
}

/** A JSON value: any name may be read from it, and it fits any input, to be checked when it arrives. */
interface JsonRef<Skippable extends boolean = boolean> extends Handle<unknown, Skippable> {
  readonly [UNTYPED]: true;
  readonly [name: string]: JsonRef<true>;
}

type Members<T, S extends boolean> = T extends readonly (infer Item)[]
  ? { readonly length: Handle<number, S>; readonly [index: number]: Ref<Item, true> }
  : T extends Image
    ? { readonly width: Handle<number, S>; readonly height: Handle<number, S> }
    : T extends Tensor | Float32Array | string | number | boolean
      ? unknown
      : {
          readonly [Key in keyof T]-?: Ref<Present<T[Key]>, Extract<T[Key], null | undefined> extends never ? S : true>;
        };

/** Stands for a value of a later run. `Skippable` says that it may be skipped, and so be `null`. */
export type Ref<T, Skippable extends boolean = false> = unknown extends T
  ? JsonRef<Skippable>
  : Handle<T, Skippable> & Members<T, Skippable>;

type Present<T> = unknown extends T ? unknown : NonNullable<T>;

export type Outputs = Record<string, Handle<unknown> | undefined>;
export type Results<R> = {
  [Key in keyof R]: NonNullable<R[Key]> extends Handle<infer T, infer S> ? (true extends S ? T | null : T) : never;
};
type Wires<Values> = { [Key in keyof Values]: Handle<NonNullable<Values[Key]>> | JsonRef };
/** An inferred type escapes the check for excess keys, so they are refused here. */
type Wired<Values, In> = (Record<string, never> extends Values ? { in?: In } : { in: In }) & {
  in?: Record<Exclude<keyof In, keyof Values>, never>;
};
type When = Condition<Handle<unknown>>;
type IsSkippable<Read, W> = [W] extends [undefined] ? (true extends SkippableOf<Read> ? true : false) : true;
type SkippableOf<Read> = Read extends Handle<unknown, infer S> ? S : never;
type RequiredKeys<T> = { [Key in keyof T]-?: undefined extends T[Key] ? never : Key }[keyof T];
type Splittable = Handle<readonly unknown[] | Tensor> | JsonRef;
type ItemOf<List> = List extends Handle<infer T> ? (T extends readonly (infer Item)[] ? Item : T) : never;

/** Where the names of a step's outputs come from: itself, or an option that has kinds, columns or aliases. */
type Naming<S extends AnyStep> = '*' extends keyof S['outputs']
  ? Written<S> extends { outputs: object }
    ? 'kinds'
    : Written<S> extends { columns: object }
      ? 'columns'
      : 'aliases'
  : 'own';
type AsKind<Type> = Type extends `integer${infer List}`
  ? `number${List}`
  : Type extends `bytes${infer List}`
    ? `json${List}`
    : Type;
type OutputsOf<S extends AnyStep, Names extends string, Kinds> = {
  kinds: ValuesOf<{ [Name in keyof Kinds]: AsKind<Kinds[Name]> }>;
  columns: Record<Names, ValueOf<S['outputs']['*']>>;
  aliases: Record<Names | 'output', ValueOf<S['outputs']['*']>>;
  own: ValuesOf<S['outputs']>;
}[Naming<S>];
type Aliases<S extends AnyStep, Names extends string, Kinds> =
  Naming<S> extends 'kinds'
    ? { with: { outputs: Kinds } }
    : Naming<S> extends 'columns'
      ? { with: { columns: Record<Names, number> } }
      : Naming<S> extends 'aliases'
        ? { with?: { outputs?: Record<Names, string> } }
        : unknown;
type Written<S extends AnyStep> = StandardSchemaV1.InferInput<NonNullable<S['options']>>;
type ModelOptions<S extends AnyStep> = keyof NonNullable<S['models']>;
type With<S extends AnyStep> =
  Written<S> extends Record<string, never>
    ? [ModelOptions<S>] extends [never]
      ? { with?: Record<string, never> }
      : { with: Record<ModelOptions<S>, string> }
    : Record<string, never> extends Written<S>
      ? { with?: Written<S> }
      : { with: Written<S> };
/** Refuses a model that is not declared. A name that is only known to be a string is checked at load. */
type NamingModels<S extends AnyStep, Given, Models> = {
  with?: {
    [Option in keyof Given]: Option extends ModelOptions<S>
      ? string extends Given[Option]
        ? Given[Option]
        : Models | undefined
      : Option extends keyof Written<S>
        ? unknown
        : never;
  };
};
type Named<Known extends AnyStep, Name> = Extract<Known, { name: Name }>;
type InputsOf<S extends AnyStep> = ValuesOf<S['inputs']>;

/** Adds steps to one scope. `Known` is the union of the steps that it accepts, and `Models` that of the models' names. */
export interface Flow<Known extends AnyStep, Models extends string = string> {
  step<
    Use extends Known['name'],
    In extends Wires<InputsOf<Named<Known, Use>>>,
    W extends When | undefined = undefined,
    Names extends string = never,
    const Kinds = unknown,
    const Given = unknown,
  >(
    name: string,
    use: Use,
    config: With<Named<Known, Use>> &
      NamingModels<Named<Known, Use>, Given, Models> &
      Wired<InputsOf<Named<Known, Use>>, In> & { when?: W; runOn?: RunOn } & Aliases<Named<Known, Use>, Names, Kinds>,
  ): Ref<
    OutputsOf<Named<Known, Use>, Names, Kinds>,
    IsSkippable<In[RequiredKeys<InputsOf<Named<Known, Use>>> & keyof In], W>
  >;

  /** Runs `body` for each item and gathers a list of records. */
  forEach<List extends Splittable, R extends Outputs, W extends When | undefined = undefined>(
    name: string,
    config: { of: List; as?: string; when?: W; runOn?: RunOn },
    body: (flow: Flow<Known, Models>, item: Ref<ItemOf<List>>) => R,
  ): Ref<Results<R>[], IsSkippable<List, W>>;

  /** Like `forEach`, but stacks each output into one tensor. */
  stack<
    List extends Splittable,
    R extends Record<string, Handle<Tensor> | JsonRef | undefined>,
    W extends When | undefined = undefined,
  >(
    name: string,
    config: { of: List; as?: string; when?: W; runOn?: RunOn },
    body: (flow: Flow<Known, Models>, item: Ref<ItemOf<List>>) => R,
  ): Ref<Record<keyof R, Tensor>, IsSkippable<List, W>>;

  /** Runs `body` only when the condition holds. */
  when<R extends Outputs>(name: string, condition: When, body: (flow: Flow<Known, Models>) => R): Ref<Results<R>, true>;

  /** In a stream, runs `body` in the background. Its outputs come with a later frame that has the same `key`. */
  defer<R extends Outputs>(
    name: string,
    config: { key: Handle<number | string> | JsonRef; when?: When; runOn?: RunOn },
    body: (flow: Flow<Known, Models>) => R,
  ): Ref<Results<R>, true>;
}

export interface PipelineBuilder<Known extends AnyStep> {
  <const In extends Fields, R extends Outputs, Models extends string = string>(
    header: Pick<Config, 'name' | 'modules'> & {
      inputs: In;
      models?: { [Name in Models]?: ModelSource | ModelConfig };
    },
    body: (flow: Flow<Known, Models>, inputs: Members<ValuesOf<In>, false>) => R,
  ): TypedConfig<In, Results<R>, Models>;
  /** The same builder, knowing your steps too: `definePipeline.using<typeof myStep>()`. */
  using<More extends AnyStep>(): PipelineBuilder<Known | More>;
}

function refer(path: string): never {
  const member = (key: string | symbol): unknown => {
    if (key === PATH) return path;
    return typeof key === 'string' ? refer(path ? `${path}.${key}` : key) : undefined;
  };
  return new Proxy({}, { get: (_, key) => member(key) }) as never;
}

/** Replaces every reference with its text, and leaves out what is undefined. */
function write<T>(value: unknown): T {
  if (typeof value !== 'object' || value === null) return value as T;
  const path = (value as Partial<Handle<unknown>>)[PATH];
  if (path !== undefined) return path as T;
  if (Array.isArray(value)) return value.map(write) as T;
  if (Object.prototype.toString.call(value) !== '[object Object]') return value as T;
  const entries = Object.entries(value).filter(([, member]) => member !== undefined);
  return Object.fromEntries(entries.map(([key, member]) => [key, write(member)])) as T;
}

type Body = (flow: never, item: never) => unknown;

/** `outer` has the names of the enclosing scopes. A reference is only a name, so shadowing is refused. */
function buildScope(body: Body, item: string, outer: readonly string[]): Pick<Config, 'steps' | 'outputs'> {
  const steps: Config['steps'] = {};
  const visible = (): string[] => [...outer, ...Object.keys(steps)];
  const claim = (name: string): string => {
    if (!visible().includes(name)) return name;
    throw failure('invalid-config', `The name "${name}" is used twice.`, 'Give each input, step and item its own.');
  };
  const add = (name: string, node: NodeConfig): never => {
    steps[claim(name)] = node;
    return refer(name);
  };
  const each =
    (gather?: 'stack') =>
    (name: string, { of, as = `${name}Item`, ...rest }: { of: unknown; as?: string }, inner: Body) =>
      add(name, {
        ...write({ forEach: of, as, gather, ...rest }),
        ...buildScope(inner, as, [...visible(), claim(as)]),
      });
  const flow = {
    step: (name: string, use: string, config: object) => add(name, write({ use, ...config })),
    forEach: each(),
    stack: each('stack'),
    defer: (name: string, { key, ...rest }: { key: unknown }, inner: Body) =>
      add(name, { ...write({ defer: key, ...rest }), ...buildScope(inner, '', visible()) }),
    when: (name: string, when: unknown, inner: Body) =>
      add(name, { ...write({ when }), ...buildScope(inner, '', visible()) }),
  };
  const outputs = write<Config['outputs'] | string | undefined>(body(flow as never, refer(item)));
  if (typeof outputs === 'object') return { steps, outputs };
  throw failure('invalid-config', 'A pipeline or group gives its outputs by name.', 'Return { name: value }.');
}

/** Makes the typed builder for a set of steps. Only their types are used, so none of their code is bundled. */
export function pipelineBuilder<Known extends AnyStep>(): PipelineBuilder<Known> {
  const build = (header: Pick<Config, 'inputs'>, body: Body): Config => ({
    ...header,
    ...buildScope(
      body,
      '',
      Object.keys(header.inputs).map((name) => name.replace(/\?$/, '')),
    ),
  });
  return Object.assign(build, { using: pipelineBuilder }) as unknown as PipelineBuilder<Known>;
}
