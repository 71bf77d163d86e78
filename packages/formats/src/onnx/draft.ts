import { create } from '@bufbuild/protobuf';
import { type ElementType, failure, type OnnxProgram } from '@inferloom/core';
import { ONNX_TYPES } from '@inferloom/graph/element-types';
import { decodeGraph, readsOf } from './graph';
import {
  AttributeSchema,
  type Graph,
  type Model,
  type Node,
  NodeSchema,
  type Tensor,
  TensorSchema,
  ValueSchema,
} from './onnx_pb';
import { modelOf, programOf } from './program';
import { describeGraph } from './read';

const INT_ATTRIBUTE = 2;
const DATA_LOCATION_FIELD = 14;
/** The first in which weights need not be inputs too, and that goes with opset 13. */
const IR_VERSION = 7n;

export const attributeOf = (node: Node, name: string) => node.attribute.find((each) => each.name === name);
export const intAttribute = (name: string, value: number) =>
  create(AttributeSchema, { name, type: INT_ATTRIBUTE, i: BigInt(value) });

/** A shallow copy with changes. A spread would lose the prototype, where a message keeps its defaults. */
export function edited<Message extends object>(message: Message, changes: Partial<Message>): Message {
  return Object.assign(Object.create(Object.getPrototypeOf(message)), message, changes);
}

const copyNode = (node: Node): Node => edited(node, { input: [...node.input], output: [...node.output] });

/** A copy of an ONNX model to edit. It shares the original's weights, and never changes them. */
export class Draft {
  readonly model: Model;
  readonly graph: Graph;
  readonly #names: Set<string>;
  readonly #original: ReturnType<typeof decodeGraph>;

  constructor(program: OnnxProgram) {
    const model = modelOf(program);
    const graph = model.graph as Graph;
    const weights = new Set(graph.initializer.map(({ name }) => name));
    this.graph = edited(graph, {
      node: graph.node.map(copyNode),
      initializer: graph.initializer.map((tensor) => withDataInside(tensor, program)),
      input: graph.input.filter(({ name }) => !weights.has(name)),
      valueInfo: [],
    });
    this.model = edited(model, {
      graph: this.graph,
      irVersion: model.irVersion > IR_VERSION ? model.irVersion : IR_VERSION,
    });
    this.#names = new Set([
      ...weights,
      ...graph.input.map(({ name }) => name),
      ...graph.node.flatMap(({ output }) => output),
    ]);
    this.#original = decodeGraph(this.toProgram());
  }

  /** A float32 constant of the original, not to be changed. */
  constant(name: string): { shape: number[]; data: Float32Array } | undefined {
    const found = this.#original.constant(name);
    return found?.data instanceof Float32Array ? { shape: found.shape, data: found.data } : undefined;
  }

  /** A name that no value has yet. */
  name(wanted: string): string {
    let name = wanted;
    for (let count = 2; this.#names.has(name); count++) name = `${wanted}${count}`;
    this.#names.add(name);
    return name;
  }

  addConstant(wanted: string, type: ElementType, shape: number[], data: ArrayBufferView): string {
    const name = this.name(wanted);
    const rawData = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    this.graph.initializer.push(
      create(TensorSchema, { name, dataType: ONNX_TYPES[type], dims: shape.map(BigInt), rawData }),
    );
    return name;
  }

  /** A node for the caller to place. */
  node(opType: string, input: string[], output: string, attribute: Node['attribute'] = []): Node {
    return create(NodeSchema, { opType, input, output: [output], attribute });
  }

  /** For each value that one node reads, and that is no output of the model: that node. */
  soleReaders(): Map<string, Node | undefined> {
    const readers = new Map<string, Node | undefined>(this.graph.output.map(({ name }) => [name, undefined]));
    for (const node of this.graph.node)
      for (const name of readsOf(node)) readers.set(name, readers.has(name) ? undefined : node);
    return readers;
  }

  /** The model as it stands, without what nothing reads. `probed` are float values to give as outputs too. */
  toProgram(probed: string[] = []): OnnxProgram {
    const type = { tensorType: { elemType: ONNX_TYPES.float32 } };
    const extra = probed.filter((name) => !this.graph.output.some((each) => each.name === name));
    const output = [...this.graph.output, ...extra.map((name) => create(ValueSchema, { name, type }))];
    const live = new Set(output.map(({ name }) => name));
    const node: Node[] = [];
    for (const each of this.graph.node.toReversed()) {
      if (!each.output.some((name) => live.has(name))) continue;
      for (const name of readsOf(each)) live.add(name);
      node.push(copyNode(each));
    }
    const initializer = this.graph.initializer.filter(({ name }) => live.has(name));
    const graph = edited(this.graph, { node: node.reverse(), initializer, output });
    return programOf(edited(this.model, { graph }), { externalData: [], ...describeGraph(graph.input, output) });
  }
}

function withDataInside(tensor: Tensor, { externalData }: OnnxProgram): Tensor {
  const entry = (key: string): string | undefined => tensor.externalData.find((each) => each.key === key)?.value;
  const file = externalData.find(({ path }) => path === entry('location'));
  if (!file) return tensor;
  const start = Number(entry('offset') ?? 0);
  const end = start + Number(entry('length') ?? file.data.length - start);
  if (!(start >= 0 && end <= file.data.length))
    throw failure('invalid-model', `${file.path} is too short for the weight "${tensor.name}".`, 'Get the file again.');
  const $unknown = tensor.$unknown?.filter(({ no }) => no !== DATA_LOCATION_FIELD);
  return edited(tensor, { externalData: [], rawData: file.data.subarray(start, end), $unknown });
}
