import { isRecord } from '@inferloom/core';
import { invalid } from '@inferloom/graph/errors';
import { within } from '@inferloom/graph/within';
import * as z from 'zod/mini';
import { conform, parseJson } from '../format';
import { topologicalOrder } from './order';
import { Settings } from './settings';

export interface Vertex {
  name: string;
  /** For messages. */
  label: string;
  sources: string[];
  /** A layer follows its preprocessor. */
  stages: Settings[];
}

/** Either kind of network, with its vertices in the order of their parameters. */
export interface Network {
  inputs: string[];
  vertices: Vertex[];
  /** Each output's name, and the vertex that gives it. */
  outputs: [name: string, vertex: string][];
}

const FILE = 'configuration.json';
const names = z.array(z.string());
const sequentialSchema = z.object({
  confs: z.array(z.object({ layer: z.unknown() })).check(z.minLength(1)),
  inputPreProcessors: z.nullish(z.record(z.string(), z.unknown())),
});
const graphSchema = z.object({
  networkInputs: names.check(z.minLength(1)),
  networkOutputs: names.check(z.minLength(1)),
  vertices: z.record(z.string(), z.unknown()),
  vertexInputs: z.record(z.string(), names),
  topologicalOrder: z.nullish(z.array(z.number())),
  topologicalOrderStr: z.nullish(names),
});

function sequential({ confs, inputPreProcessors }: z.output<typeof sequentialSchema>): Network {
  const vertices = confs.map(({ layer }, index): Vertex => {
    const parts = [inputPreProcessors?.[index] ?? [], [layer]].flat();
    const stages = within(`layer ${index}`, () => parts.map((json) => new Settings(json)));
    const own = stages.at(-1)?.get('layerName');
    const label = typeof own === 'string' ? `the layer "${own}"` : `layer ${index}`;
    return { name: String(index), label, sources: [index > 0 ? String(index - 1) : 'input'], stages };
  });
  return { inputs: ['input'], vertices, outputs: [['output', String(confs.length - 1)]] };
}

function stagesOf(vertex: Settings): Settings[] {
  if (vertex.type === 'FrozenVertex') return stagesOf(vertex.part('underlying'));
  if (vertex.type === 'PreprocessorVertex') return [vertex.part('preProcessor')];
  if (vertex.type !== 'LayerVertex') return [vertex];
  const conf = vertex.get('layerConf');
  return [...vertex.parts('preProcessor'), new Settings(isRecord(conf) && conf.layer)];
}

/** An object puts keys such as "2" first, so those are read again with a mark in front. */
function namesInFileOrder(bytes: Uint8Array): string[] {
  const marked = new TextDecoder().decode(bytes).replace(/([{,]\s*")(\d+"\s*:)/g, '$1\\u0000$2');
  return Object.keys(JSON.parse(marked).vertices).map((name) => name.replace(/^\0/, ''));
}

function graph(json: z.output<typeof graphSchema>, bytes: Uint8Array): Network {
  const { networkInputs: inputs, networkOutputs, topologicalOrder: numbers, topologicalOrderStr: stored } = json;
  const [bodies, wiring] = [new Map(Object.entries(json.vertices)), new Map(Object.entries(json.vertexInputs))];
  if (new Set([...inputs, ...bodies.keys()]).size < inputs.length + bodies.size) invalid('a name is used twice');
  const listed = (): string[] => [...inputs, ...namesInFileOrder(bytes)];
  const sourcesOf = (name: string): string[] => (bodies.has(name) && wiring.get(name)) || [];
  const order = (numbers && stored) || topologicalOrder(new Map(listed().map((name) => [name, sourcesOf(name)])));
  const vertices = [...new Set(order)]
    .filter((name) => bodies.has(name))
    .map((name): Vertex => {
      const label = `the layer "${name}"`;
      const stages = within(label, () => stagesOf(new Settings(bodies.get(name))));
      return { name, label, sources: sourcesOf(name), stages };
    });
  return { inputs, vertices, outputs: [...new Set(networkOutputs)].map((name) => [name, name]) };
}

export function parseNetwork(bytes: Uint8Array): Network {
  const json = parseJson<unknown>(bytes, FILE);
  if (isRecord(json) && json.vertices) return graph(conform(graphSchema, json, FILE), bytes);
  return sequential(conform(sequentialSchema, json, FILE));
}
