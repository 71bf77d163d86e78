import { invalid } from '@inferloom/graph/errors';
import { namesOf } from '@inferloom/graph/nodes';
import type { Shape } from '../shapes';
import type { Settings } from './attributes';
import type * as wire from './tensorflow_pb';
import { lengthsIn } from './tensors';
import { typeName } from './types';

/** One output of a node. */
export interface Source {
  node: string;
  index: number;
}

export interface Operation {
  name: string;
  op: string;
  inputs: Source[];
  /** Nodes that must run first, though it reads nothing of theirs. */
  after: string[];
  settings: Settings;
  /** For a loop that was gathered from its separate nodes. */
  loop?: { condition: Routine; body: Routine };
}

export type Operations = Map<string, Operation>;

/** A function, or a part of a graph that is run like one. */
export interface Routine {
  nodes: Operations;
  /** For each argument, the tensors that it stands for. */
  parameters: Source[][];
  results: Source[];
  /** Nodes that run though no result needs them. */
  effects: string[];
}

export interface Network {
  nodes: Operations;
  functions: Map<string, Routine>;
}

const BATCH_NORM = ['y', 'batch_mean', 'batch_variance', 'reserve_space_1', 'reserve_space_2', 'reserve_space_3'];

/** Inside a function, outputs go by name. Every other operator that is read has one output, or one list of them. */
const OUTPUTS = new Map([
  ['FusedBatchNorm', BATCH_NORM],
  ['FusedBatchNormV2', BATCH_NORM],
  ['FusedBatchNormV3', BATCH_NORM],
  ['TopKV2', ['values', 'indices']],
  ['Switch', ['output_false', 'output_true']],
  ['Merge', ['output', 'value_index']],
  ['TensorArrayV3', ['handle', 'flow']],
]);

/** Up to this version of the format, a placeholder of any shape was written as a scalar. */
const LAST_WITHOUT_SCALARS = 21;

const decoder = new TextDecoder();
export const textOf = (bytes: Uint8Array): string => decoder.decode(bytes);

export function sourceOf(text: string): Source {
  const index = /:(\d+)$/.exec(text.slice(-10))?.[1];
  return index ? { node: text.slice(0, -index.length - 1), index: Number(index) } : { node: text, index: 0 };
}

export const nameOf = ({ node, index }: Source): string => `${node}:${index}`;

export function shapeIn(shape: wire.Shape | undefined): Shape | undefined {
  return !shape || shape.hasAnyRank ? undefined : lengthsIn(shape).map((length) => (length < 0 ? null : length));
}

function settingOf(attribute: wire.Attribute | undefined): Settings[string] {
  if (!attribute) return {};
  const { content } = attribute;
  if (content.case === 'text') return textOf(content.value);
  if (content.case === 'integer') return Number(content.value);
  if (content.case === 'type') return typeName(content.value);
  if (content.case === 'shape') return { shape: shapeIn(content.value) };
  if (content.case === 'tensor') return { tensor: content.value };
  if (content.case === 'function') return { function: content.value.name };
  if (content.case !== 'list') return content.value ?? {};
  const { texts, integers, floats, types, shapes, functions } = content.value;
  return [
    ...texts.map(textOf),
    ...integers.map(Number),
    ...floats,
    ...types.map(typeName),
    ...shapes.map((shape) => ({ shape: shapeIn(shape) })),
    ...functions.map(({ name }) => ({ function: name })),
  ];
}

function readNodes(nodes: wire.Node[], locate: (text: string) => Source): Operations {
  const all: Operations = new Map();
  for (const { name, op, inputs, attributes } of nodes) {
    if (all.has(name)) invalid(`two nodes are named "${name}"`);
    all.set(name, {
      name,
      op,
      inputs: inputs.filter((input) => input[0] !== '^').map(locate),
      after: inputs.flatMap((input) => (input[0] === '^' ? input.slice(1) : [])),
      settings: Object.fromEntries(attributes.map((each) => [each.name, settingOf(each.attribute)])),
    });
  }
  return all;
}

function readFunction({ header, nodes, results, effects }: wire.Definition, outputs: Map<string, string[]>): Routine {
  const ops = new Map(nodes.map(({ name, op }) => [name, op]));
  // No node's name has a colon, so an argument cannot be mistaken for one.
  const argument = (name: string): Source => ({ node: `:${name}`, index: 0 });
  function locate(text: string): Source {
    const [node = '', output, index = '0'] = text.split(':');
    if (output === undefined) return argument(node);
    return { node, index: (outputs.get(ops.get(node) ?? '')?.indexOf(output) ?? 0) + Number(index) };
  }
  const sources = new Map(results.map(({ name, source }) => [name, source]));
  const operations = readNodes(nodes, locate);
  for (const each of operations.values()) each.after = each.after.filter((name) => ops.has(name));
  return {
    nodes: operations,
    parameters: header?.inputs.map(({ name }) => [argument(name)]) ?? [],
    results: header?.outputs.map(({ name }) => locate(sources.get(name) ?? name)) ?? [],
    effects: effects.map(({ source }) => source),
  };
}

export function readNetwork({ nodes, library, versions }: wire.Graph): Network {
  const definitions = library?.functions ?? [];
  const outputs = new Map(OUTPUTS);
  for (const { header } of definitions) if (header) outputs.set(header.name, namesOf(header.outputs));
  const network = {
    nodes: readNodes(nodes, sourceOf),
    functions: new Map(definitions.map((each) => [each.header?.name ?? '', readFunction(each, outputs)])),
  };
  // Freezing in TensorFlow 1 dropped the version, so a graph without one is taken to be recent.
  if (versions?.producer && versions.producer <= LAST_WITHOUT_SCALARS) {
    for (const { op, settings } of network.nodes.values())
      if (op === 'Placeholder' && (settings.shape as { shape?: Shape })?.shape?.length === 0) settings.shape = {};
  }
  return network;
}
