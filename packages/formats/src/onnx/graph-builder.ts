import { create, type MessageInitShape } from '@bufbuild/protobuf';
import type { ElementType, OnnxProgram, TensorData } from '@inferloom/core';
import { ONNX_TYPES } from '@inferloom/graph/element-types';
import {
  type AttributeSchema,
  GraphSchema,
  ModelSchema,
  NodeSchema,
  TensorSchema,
  type Value,
  ValueSchema,
} from './onnx_pb';
import { programOf } from './program';
import { describeGraph } from './read';

/** A string names a free dimension. */
export type Dimensions = (number | string)[];
export type Attributes = Record<
  string,
  | number
  | number[]
  | string
  | { float: number }
  | { floats: number[] }
  | { strings: string[] }
  | Float64Array
  | Uint8Array
  | Body
>;

/** A graph inside a node. The node's last `captures` inputs are not its own: the body reads them from outside. */
export interface Body {
  captures: number;
  write(graph: GraphBuilder, captured: string[]): void;
}

export type Numbers = Exclude<TensorData, string[]>;

export interface Weight {
  shape: number[];
  data: Float32Array;
}

const IR_VERSION = 8n;
const OPSET = 17n;
const [FLOAT, INT, STRING, TENSOR, GRAPH, FLOATS, INTS, STRINGS] = [1, 2, 3, 4, 5, 6, 7, 8];
/** An operator of classical machine learning is named in full, as in `ai.onnx.ml.TreeEnsemble`. */
const ML = { domain: 'ai.onnx.ml', version: 5n };

/** Writes an ONNX graph. Each method gives the name of the value that it adds. */
export class GraphBuilder {
  readonly #graph = create(GraphSchema, { name: 'graph' });
  readonly #reserved: Set<string>;
  #count = 0;
  #outer: GraphBuilder | undefined;

  /** `reserved` are names of inputs and outputs that could be mistaken for those made here. */
  constructor(reserved: string[] = []) {
    this.#reserved = new Set(reserved);
  }

  newName(stem: string): string {
    if (this.#outer) return this.#outer.newName(stem);
    while (this.#reserved.has(`${stem}${this.#count}`)) this.#count++;
    return `${stem}${this.#count++}`;
  }

  input(name: string, shape: Dimensions, type: ElementType = 'float32'): string {
    this.#graph.input.push(describeValue(name, shape, type));
    return name;
  }

  constant(
    data: Numbers,
    shape: number[] = [data.length],
    type: ElementType = data instanceof Float32Array ? 'float32' : 'int64',
  ): string {
    const [name, dataType] = [this.newName('constant'), ONNX_TYPES[type]];
    const rawData = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    this.#graph.initializer.push(create(TensorSchema, { name, dataType, dims: shape.map(BigInt), rawData }));
    return name;
  }

  integers(values: number[]): string {
    return this.constant(BigInt64Array.from(values, BigInt));
  }

  op(opType: string, inputs: string[], attributes: Attributes = {}, name = this.newName(opType)): string {
    this.#addNode(opType, inputs, attributes, [name]);
    return name;
  }

  opWithOutputs(opType: string, inputs: string[], attributes: Attributes, count: number): string[] {
    const names = Array.from({ length: count }, () => this.newName(opType));
    this.#addNode(opType, inputs, attributes, names);
    return names;
  }

  #addNode(opType: string, operands: string[], attributes: Attributes, output: string[]): void {
    const input = [...operands];
    const attribute = Object.entries(attributes).map(([name, value]) => {
      if (typeof value !== 'object' || !('write' in value)) return { name, ...describeAttribute(value) };
      const body = new GraphBuilder();
      body.#outer = this;
      value.write(body, input.splice(input.length - value.captures));
      return { name, type: GRAPH, g: body.#graph };
    });
    const operator = opType.startsWith(ML.domain)
      ? { domain: ML.domain, opType: opType.slice(ML.domain.length + 1) }
      : { opType };
    this.#graph.node.push(create(NodeSchema, { ...operator, input, output, attribute }));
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

  output(name: string, value: string, shape: Dimensions, type: ElementType = 'float32'): void {
    if (value !== name) this.op('Identity', [value], {}, name);
    this.#graph.output.push(describeValue(name, shape, type));
  }

  finish(): OnnxProgram {
    const graph = this.#graph;
    const opsetImport = [{ domain: '', version: OPSET }, ...(graph.node.some(({ domain }) => domain) ? [ML] : [])];
    const model = create(ModelSchema, { irVersion: IR_VERSION, opsetImport, graph });
    return programOf(model, { externalData: [], ...describeGraph(graph.input, graph.output) });
  }
}

function describeValue(name: string, shape: Dimensions, type: ElementType): Value {
  const dim = shape.map((length) => ({
    size:
      typeof length === 'string'
        ? ({ case: 'dimParam', value: length } as const)
        : ({ case: 'dimValue', value: BigInt(length) } as const),
  }));
  return create(ValueSchema, { name, type: { tensorType: { elemType: ONNX_TYPES[type], shape: { dim } } } });
}

function describeAttribute(
  value: Exclude<Attributes[string], Body>,
): Omit<MessageInitShape<typeof AttributeSchema>, '$typeName' | '$unknown'> {
  if (Array.isArray(value)) return { type: INTS, ints: value.map(BigInt) };
  if (typeof value === 'string') return { type: STRING, s: new TextEncoder().encode(value) };
  if (typeof value === 'number') return { type: INT, i: BigInt(value) };
  if ('strings' in value)
    return { type: STRINGS, strings: value.strings.map((text) => new TextEncoder().encode(text)) };
  if ('floats' in value) return { type: FLOATS, floats: value.floats };
  if ('float' in value) return { type: FLOAT, f: Math.fround(value.float) };
  const rawData = new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  const dataType = ONNX_TYPES[value instanceof Float64Array ? 'float64' : 'uint8'];
  return { type: TENSOR, t: { dataType, dims: [BigInt(value.length)], rawData } };
}
