import { constantOf } from '../constants';
import type { Attribute, Constant, Graph } from '../graph';

/** Moves into `constants` each Constant node, and each Identity of a constant, which is how exporters repeat a weight. */
export function hoistConstants(graph: Graph): Graph {
  const constants = new Map(graph.constants);
  const nodes = graph.nodes.filter(({ op, inputs: [input = ''], outputs: [output = ''], attributes }) => {
    const constant =
      op === 'Constant' ? literalOf(Object.values(attributes)[0]) : op === 'Identity' && constants.get(input);
    if (constant) constants.set(output, constant);
    return !constant;
  });
  return nodes.length === graph.nodes.length ? graph : { ...graph, nodes, constants };
}

const integers = (shape: number[], values: (number | bigint)[]): Constant =>
  constantOf('int64', shape, BigInt64Array.from(values, BigInt));

/** The constant that an attribute's numbers make. `undefined` for one that holds none. */
export function literalOf(value: Attribute | undefined): Constant | undefined {
  if (value === undefined || typeof value === 'string') return undefined;
  if (typeof value === 'number') return integers([], [value]);
  if (Array.isArray(value)) return integers([value.length], value);
  if ('bigint' in value) return integers([], [value.bigint]);
  if ('bigints' in value) return integers([value.bigints.length], value.bigints);
  if ('float' in value) return constantOf('float32', [], Float32Array.of(value.float));
  if ('floats' in value) return constantOf('float32', [value.floats.length], Float32Array.from(value.floats));
  return 'tensor' in value ? value.tensor : undefined;
}
