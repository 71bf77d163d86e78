import type { Config, NodeConfig } from '@inferloom/core';
import { namer } from '@inferloom/core/config/names';
import { type Spec, stacked } from '../spec';

/** A node's `demultiply_count`, which becomes a `forEach` once something runs on its shards. */
export interface Split {
  node: string;
  count: number | null;
  /** The reference to what the `forEach` takes. */
  indices: string;
  group?: { name: string; index: string; config: NodeConfig };
}

/** The splits that something is inside, outermost first. */
export type Level = Split[];

/** A tensor, once for each shard of its level. */
export interface Value {
  name: string;
  level: Level;
  spec: Spec;
  /** Adds the steps that it needs, the first time. */
  reference(): string;
  /** For a shard: the tensor that it was split from, which a gather can reuse. */
  whole?: Value;
}

export function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

/** A native config that is being written. No name is used twice in it, so no scope hides another's. */
export class ConfigBuilder {
  readonly name = namer();
  readonly config: Config & Required<Pick<Config, 'models' | 'modules'>>;
  /** Libraries that a draft has no step for. */
  readonly missingSteps = new Set<string>();
  readonly #stacks = new Map<Value, Value>();
  readonly #mayDrop: boolean;

  /** `mayDrop`: a step may leave a shard out, and the shards of the other outputs must then go with it. */
  constructor(name: string, mayDrop: boolean) {
    this.#mayDrop = mayDrop;
    this.config = { name, modules: [], inputs: {}, models: {}, steps: {}, outputs: {} };
  }

  /** Returns the step's name. */
  add(level: Level, wanted: string, node: NodeConfig): string {
    const name = this.name(wanted);
    const { steps = {} } = level.length > 0 ? this.#groupOf(level).config : this.config;
    steps[name] = node;
    return name;
  }

  shardOf(whole: Value, split: Split): Value {
    const level = [...whole.level, split];
    const reference = once(() => {
      const wires = { tensor: whole.reference(), index: this.#groupOf(level).index };
      return `${this.add(level, `one_${whole.name}`, { use: 'tensor.at', in: wires })}.tensor`;
    });
    const spec = { type: whole.spec.type, shape: whole.spec.shape?.slice(1) };
    return { name: whole.name, level, spec, reference, whole };
  }

  /** Closes a value's splits, innermost first, until `depth` of them are left. */
  gather(value: Value, depth: number): Value {
    if (value.level.length <= depth) return value;
    return this.gather((!this.#mayDrop && value.whole) || this.#stack(value), depth);
  }

  #stack(value: Value): Value {
    const reference = once(() => {
      const { name, config } = this.#groupOf(value.level);
      const output = this.name(value.name);
      config.outputs = { ...config.outputs, [output]: value.reference() };
      return `${name}.${output}`;
    });
    const spec = stacked(value.spec, (value.level.at(-1) as Split).count);
    const stack = this.#stacks.get(value) ?? { name: value.name, level: value.level.slice(0, -1), spec, reference };
    this.#stacks.set(value, stack);
    return stack;
  }

  #groupOf(level: Level): NonNullable<Split['group']> {
    const split = level.at(-1) as Split;
    if (split.group) return split.group;
    const index = this.name('index');
    const config: NodeConfig = { forEach: split.indices, as: index, gather: 'stack', steps: {}, outputs: {} };
    split.group = { name: this.add(level.slice(0, -1), `each_of_${split.node}`, config), index, config };
    return split.group;
  }
}
