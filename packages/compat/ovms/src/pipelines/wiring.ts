import { type KeyPath, namer, quoted, suggest } from '@inferloom/core';
import type { Context } from '../context';
import { describeSpec, intersect, type Spec, stacked } from '../spec';
import { type ConfigBuilder, type Level, once, type Split, type Value } from './builder';
import { ENTRY, type Link, type PlacedNode } from './order';
import type { Unit, UnitPort } from './unit';

/** Joins a pipeline's nodes, in order, and checks each link. */
export class Wiring {
  readonly #builder: ConfigBuilder;
  readonly #context: Context;
  /** Each node's outputs, by alias. */
  readonly #values = new Map<string, Map<string, Value>>();
  readonly #requested = new Set<Value>();

  constructor(builder: ConfigBuilder, context: Context) {
    this.#builder = builder;
    this.#context = context;
  }

  addEntry(values: Value[], count: number | undefined, at: KeyPath): void {
    for (const value of values) this.#requested.add(value);
    this.#publish(ENTRY, values, [], count, at);
  }

  addNode({ node, links, at }: PlacedNode, unit: Unit): void {
    const reader = `The node "${node.name}"`;
    const sources = this.#gatherFor(node.gather_from_node, links, reader, at);
    const level = this.#levelOf(sources, reader, at);
    const feeds = new Map<UnitPort, string>();
    for (const [index, link] of links.entries()) {
      const port = this.#findPort(unit, 'input', link.target, reader, link.at);
      if (feeds.has(port))
        throw this.#context.fault(link.at, `${reader} gets "${link.target}" twice.`, 'Keep one link.');
      const source = sources[index] as Value;
      this.#check(source, port.spec, link, reader);
      feeds.set(port, source.reference());
    }
    const unconnected = unit.inputs
      .filter((port) => !feeds.has(port) && !port.isOptional)
      .map(({ names }) => `${names[0]}`);
    if (unconnected.length > 0) {
      const reason = `${reader} gives ${unit.title} no ${quoted(unconnected)}.`;
      throw this.#context.fault([...at, 'inputs'], reason, 'Add a link for each of its inputs.');
    }

    const referenceTo = unit.write(level, node.name, feeds);
    const outputs = node.outputs.map(({ data_item: item, alias }, index): Value => {
      const path = [...at, 'outputs', index];
      if (node.outputs.findIndex((other) => other.alias === alias) < index) {
        throw this.#context.fault([...path, 'alias'], `${reader} has an output "${alias}" already.`, 'Rename one.');
      }
      const port = this.#findPort(unit, 'output', item, reader, [...path, 'data_item']);
      return { name: alias, level, spec: port.spec, reference: once(() => referenceTo(port)) };
    });
    this.#publish(node.name, outputs, level, node.demultiply_count, at);
  }

  find({ node, alias, at }: Link, reader: string): Value {
    const values = this.#values.get(node) as Map<string, Value>;
    const value = values.get(alias);
    if (value) return value;
    const reason = `${reader} reads "${alias}" from "${node}", which has only ${quoted([...values.keys()]) || 'no outputs'}.`;
    throw this.#context.fault([...at, 'data_item'], reason, suggest(alias, [...values.keys()]));
  }

  #findPort(unit: Unit, side: 'input' | 'output', name: string, reader: string, at: KeyPath): UnitPort {
    const ports: UnitPort[] = unit[`${side}s`];
    const port = ports.find(({ names }) => names[0] === name) ?? ports.find(({ names }) => names.includes(name));
    if (port) return port;
    const known = ports.map(({ names }) => `${names[0]}`);
    const reason = `${reader} names the ${side} "${name}", which ${unit.title} does not have.`;
    throw this.#context.fault(at, reason, suggest(name, known, `${side}s`));
  }

  #publish(node: string, values: Value[], level: Level, given: number | undefined, at: KeyPath): void {
    const split = given === undefined ? undefined : this.#split(node, values, level, given, at);
    const published = values.map((value) => (split ? this.#builder.shardOf(value, split) : value));
    this.#values.set(node, new Map(published.map((value) => [value.name, value])));
  }

  #split(node: string, values: Value[], level: Level, given: number, at: KeyPath): Split {
    // 0 is an older spelling of -1.
    const count = given > 0 ? given : null;
    for (const value of values) {
      const { shape } = value.spec;
      const spec = intersect(value.spec, { shape: shape && [count, ...shape.slice(1)] });
      if (!spec) {
        const reason = `"${value.name}" of "${node}" is ${describeSpec(value.spec)}, which does not split into ${count ?? 'any'} shards.`;
        throw this.#context.fault([...at, 'demultiply_count'], reason, 'Give its first dimension, or -1.');
      }
      value.spec = spec;
    }
    const abortOnZero = count === null && this.#context.options.abortOnZeroShards;
    const options = count ? { with: { count } } : abortOnZero && { with: { abortOnZero } };
    const key = namer();
    const wires = Object.fromEntries(values.map((value) => [key(value.name), value.reference()]));
    const step = this.#builder.add(level, `shards_of_${node}`, { use: 'ovms.demultiply', ...options, in: wires });
    return { node, count, indices: `${step}.indices` };
  }

  /** Gathering closes the named split, and any that was opened inside it. Other inputs come as they are. */
  #gatherFor(from: string | undefined, links: Link[], reader: string, at: KeyPath): Value[] {
    const sources = links.map((link) => this.find(link, reader));
    if (from === undefined) return sources;
    const open = new Set(sources.flatMap(({ level }) => level.map(({ node }) => node)));
    if (!open.has(from)) {
      const reason = `${reader} gathers from "${from}", but none of its inputs comes from that node's shards.`;
      const remedy =
        open.size > 0 ? `Name one of ${quoted([...open])}.` : 'Remove it, or add "demultiply_count" there.';
      throw this.#context.fault([...at, 'gather_from_node'], reason, remedy);
    }
    return sources.map((value) => {
      const depth = value.level.findIndex(({ node }) => node === from);
      return depth < 0 ? value : this.#builder.gather(value, depth);
    });
  }

  /** A node runs on the shards of its deepest input. Every shard sees the whole of an input from further out. */
  #levelOf(sources: Value[], reader: string, at: KeyPath): Level {
    const deepest = sources.reduce<Level>((most, { level }) => (level.length > most.length ? level : most), []);
    for (const { level } of sources) {
      const depth = level.findIndex((split, index) => split !== deepest[index]);
      if (depth < 0) continue;
      const reason = `${reader} reads the shards of both "${deepest[depth]?.node}" and "${level[depth]?.node}", which do not pair up.`;
      throw this.#context.fault([...at, 'inputs'], reason, 'Name one of them in "gather_from_node".');
    }
    return deepest;
  }

  #check(source: Value, wanted: Spec, link: Link, reader: string): void {
    const root = source.whole ?? source;
    const isRequested = this.#requested.has(root);
    const given = isRequested ? root.spec : source.spec;
    const needed = isRequested && source.whole ? stacked(wanted, source.level[0]?.count ?? null) : wanted;
    const agreed = intersect(given, needed);
    if (agreed && isRequested) root.spec = agreed;
    if (agreed) return;

    const origin = isRequested
      ? `another node takes the input "${link.alias}" as`
      : `"${link.alias}" of "${link.node}" is`;
    const reason = `${reader} takes "${link.target}" as ${describeSpec(needed)}, but ${origin} ${describeSpec(given)}.`;
    const isUnsplit = !isRequested && !source.whole && intersect({ shape: given.shape?.slice(1) }, wanted);
    const remedy = isUnsplit
      ? `To run it on each item, add "demultiply_count": -1 to "${link.node}".`
      : `Link tensors of one type and shape; a model's "shape" and "layout" change what it takes.`;
    throw this.#context.fault(link.at, reason, remedy);
  }
}
