import type { ElementType } from '@inferloom/core';
import { constantOf, type Numbers } from './constants';
import type { Attribute, Attributes, Constant, Dimension, Graph, Node, Subgraph } from './graph';
import { type GraphModel, graphModel } from './model';

export interface Weight {
  shape: number[];
  data: Float32Array;
}

export const OPSET = 17;
/** An operator of classical machine learning is named in full, as in `ai.onnx.ml.TreeEnsemble`. */
const ML = { domain: 'ai.onnx.ml', version: 5 };

/** Makes a graph a node at a time, for formats and passes alike. A method that adds a value gives its name. */
export class GraphBuilder {
  readonly #graph: Subgraph = { inputs: [], outputs: [], nodes: [], constants: new Map(), declared: [] };
  /** Shared with the builders of its subgraphs. */
  #names: { taken: Set<string>; count: number };

  /** `taken` are names in use, which those made here must avoid. */
  constructor(taken: string[] = []) {
    this.#names = { taken: new Set(taken), count: 0 };
  }

  newName(stem: string): string {
    const names = this.#names;
    while (names.taken.has(`${stem}${names.count}`)) names.count++;
    const name = `${stem}${names.count++}`;
    names.taken.add(name);
    return name;
  }

  input(name: string, shape: Dimension[], type: ElementType = 'float32'): string {
    this.#graph.inputs.push({ name, type, shape });
    return name;
  }

  output(name: string, value: string, shape: Dimension[], type: ElementType = 'float32'): void {
    if (value !== name) this.op('Identity', [value], {}, name);
    this.#graph.outputs.push({ name, type, shape });
  }

  addConstant(constant: Constant): string {
    const name = this.newName('constant');
    this.#graph.constants.set(name, constant);
    return name;
  }

  constant(
    data: Numbers,
    shape: number[] = [data.length],
    type: ElementType = data instanceof Float32Array ? 'float32' : 'int64',
  ): string {
    return this.addConstant(constantOf(type, shape, data));
  }

  integers(values: number[]): string {
    return this.constant(BigInt64Array.from(values, BigInt));
  }

  addNode(node: Node): void {
    this.#graph.nodes.push(node);
  }

  op(op: string, inputs: string[], attributes: Attributes = {}, name = this.newName(op)): string {
    this.addNode(nodeOf(op, inputs, attributes, [name]));
    return name;
  }

  opWithOutputs(op: string, inputs: string[], attributes: Attributes, count: number): string[] {
    const names = Array.from({ length: count }, () => this.newName(op));
    this.addNode(nodeOf(op, inputs, attributes, names));
    return names;
  }

  /** A convolution with filters of [out, in, height, width], padded equally on every side. */
  conv(
    input: string,
    filters: Weight,
    bias: Float32Array | undefined,
    { stride = 1, pad = 0, group = 1 } = {},
  ): string {
    const inputs = [input, this.constant(filters.data, filters.shape), ...(bias ? [this.constant(bias)] : [])];
    return this.op('Conv', inputs, {
      kernel_shape: filters.shape.slice(2),
      strides: [stride, stride],
      pads: [pad, pad, pad, pad],
      group,
    });
  }

  /** What `write` adds to a builder of its own, whose names differ from this one's. */
  subgraph(write: (builder: GraphBuilder) => void): Subgraph {
    const builder = new GraphBuilder();
    builder.#names = this.#names;
    write(builder);
    return builder.#graph;
  }

  /** The graph just as it was built. */
  toGraph(): Graph {
    const domains = this.#graph.nodes.some(({ domain }) => domain) ? { [ML.domain]: ML.version } : {};
    return { ...this.#graph, opset: OPSET, domains, metadata: {} };
  }

  finish(): GraphModel {
    return graphModel(this.toGraph());
  }
}

function nodeOf(op: string, inputs: string[], given: Attributes, outputs: string[]): Node {
  const attributes = Object.fromEntries(Object.entries(given).map(([name, value]) => [name, asStored(name, value)]));
  return { op, ...(op.startsWith(ML.domain) && { domain: ML.domain }), inputs, outputs, attributes };
}

/** As a file would hold it, so that every engine sees the same number. */
function asStored(name: string, value: Attribute): Attribute {
  if (typeof value === 'string') return value;
  if (typeof value === 'object' && !Array.isArray(value))
    return 'float' in value ? { float: Math.fround(value.float) } : value;
  if (![value].flat().every(Number.isInteger)) throw new RangeError(`"${name}" takes only whole numbers`);
  return value;
}
