import { elementsOf, floatReader } from '@inferloom/graph/constants';
import type { Constant as Stored } from '@inferloom/graph/graph';
import type { GraphModel } from '@inferloom/graph/model';
import { attributesOf } from '@inferloom/graph/nodes';
import { foldBlockWeights } from '@inferloom/graph/passes/block-weights';

export type Elements = Float32Array | Int8Array | Uint8Array | Float64Array;

export interface Constant {
  shape: number[];
  readonly data: Elements;
  floatBytes?: Uint8Array;
  unpack?(start: number, into: Float32Array): Float32Array;
}

export interface GraphNode {
  op: string;
  inputs: string[];
  outputs: string[];
  attributes: Record<string, number | number[] | string | Elements | undefined>;
}

export interface PlainGraph {
  opset: number;
  nodes: GraphNode[];
  constant(name: string): Constant | undefined;
}

export function decodeGraph(model: GraphModel): PlainGraph {
  const graph = foldBlockWeights(model.graph);
  const constants = new Map([...graph.constants].map(([name, stored]) => [name, view(stored)]));
  const nodes = graph.nodes.map((node) => {
    const { value, ...attributes } = attributesOf<GraphNode['attributes']>(node);
    const tensor = (value as unknown as Stored | undefined)?.shape && (value as unknown as Stored);
    const plain = tensor ? (view(tensor)?.data.slice() ?? 'unreadable') : value;
    return { ...node, attributes: value === undefined ? attributes : { ...attributes, value: plain } };
  });
  return { opset: graph.opset, nodes, constant: (name) => constants.get(name) };
}

function view(stored: Stored): Constant | undefined {
  const { type, shape, bytes, blocks } = stored;
  if (type === 'float32') {
    if (!blocks && bytes?.length !== shape.reduce((size, length) => size * length, 4)) return undefined;
    let data: Elements | undefined;
    return {
      shape,
      floatBytes: bytes,
      unpack: blocks && floatReader(stored),
      get data() {
        data ??= elementsOf(stored) as Elements;
        return data;
      },
    };
  }
  const data = /^(u?int8|int32|int64)$/.test(String(type)) ? elementsOf(stored) : undefined;
  const isByte = data?.BYTES_PER_ELEMENT === 1;
  return data && { shape, data: isByte ? (data as Elements) : Float64Array.from(data as ArrayLike<number>, Number) };
}
