// ONNX's encoding to a Graph. Weights stay views of the file.

import { dataTypeOf } from '@inferloom/graph/element-types';
import type { Attribute, Dimension, Graph, Node, Subgraph, ValueInfo } from '@inferloom/graph/graph';
import { decodeEntries, decodeTensor, type ExternalTensor } from './decode-tensor';
import { ATTRIBUTE, DIMENSION, GRAPH, KIND, MODEL, NODE, OPSET, SHAPE, TENSOR_TYPE, TYPE, VALUE } from './fields';
import { Message } from './message';

const withoutAlias = (domain: string): string => (domain === 'ai.onnx' ? '' : domain);

/** Throws if the bytes are not a whole model. Constants that lie in other files are added to `external`. */
export function decodeOnnx(bytes: Uint8Array, external: ExternalTensor[] = []): Graph {
  const model = Message.of(bytes);
  if (!model.has(MODEL.graph) || !model.has(MODEL.opsetImport)) throw new Error('It has no graph, or no opset.');
  const versions = model.map(MODEL.opsetImport, (set): [string, number] => [
    withoutAlias(set.text(OPSET.domain)),
    set.integer(OPSET.version),
  ]);
  const { '': opset = 0, ...domains } = Object.fromEntries(versions);
  return {
    ...decodeGraph(model.message(MODEL.graph), external),
    opset,
    domains,
    metadata: decodeEntries(model, MODEL.metadata),
    fileVersion: model.integer(MODEL.irVersion),
    fileExtra: model.except(Object.values(MODEL)),
  };
}

function decodeGraph(graph: Message, external: ExternalTensor[]): Subgraph {
  return {
    inputs: graph.map(GRAPH.input, decodeValue),
    outputs: graph.map(GRAPH.output, decodeValue),
    constants: new Map(graph.map(GRAPH.initializer, (tensor) => decodeTensor(tensor, external))),
    nodes: graph.map(GRAPH.node, (node) => decodeNode(node, external)),
    declared: graph.map(GRAPH.valueInfo, decodeValue),
    extra: graph.except(Object.values(GRAPH)),
  };
}

function decodeValue(value: Message): ValueInfo {
  const name = value.text(VALUE.name);
  const type = value.message(VALUE.type);
  // A sequence's or a map's type passes through.
  if (!type.has(TYPE.tensor)) return { name, extra: value.except([VALUE.name]) };
  const tensor = type.message(TYPE.tensor);
  const shape = tensor.has(TENSOR_TYPE.shape)
    ? tensor.message(TENSOR_TYPE.shape).map(SHAPE.dim, decodeDimension)
    : undefined;
  return {
    name,
    type: dataTypeOf(tensor.integer(TENSOR_TYPE.elemType)),
    shape,
    extra: value.except([VALUE.name, VALUE.type]),
  };
}

function decodeDimension(dimension: Message): Dimension {
  if (dimension.has(DIMENSION.param)) return dimension.text(DIMENSION.param);
  const length = dimension.integer(DIMENSION.value);
  return dimension.has(DIMENSION.value) && length >= 0 ? length : null;
}

function decodeNode(node: Message, external: ExternalTensor[]): Node {
  const [op, domain] = [node.text(NODE.opType), withoutAlias(node.text(NODE.domain))];
  const attributes = node.map(NODE.attribute, (attribute): [string, Attribute] => [
    attribute.text(ATTRIBUTE.name),
    decodeAttribute(attribute, !domain, external) ?? { opaque: attribute.except([]) },
  ]);
  return {
    ...(domain ? { op: `${domain}.${op}`, domain } : { op }),
    inputs: node.texts(NODE.input),
    outputs: node.texts(NODE.output),
    attributes: Object.fromEntries(attributes),
    extra: node.except(Object.values(NODE)),
  };
}

const isExact = (integer: bigint): boolean => Number.isSafeInteger(Number(integer));
/** A custom operator may keep any bytes in a string. Those that are not UTF-8 decode to this character. */
const isText = (text: string): boolean => !text.includes('\ufffd');

/** `undefined` for one that would not be written back as it is. A standard operator's may lose its doc string. */
function decodeAttribute(attribute: Message, isStandard: boolean, external: ExternalTensor[]): Attribute | undefined {
  if (attribute.has(ATTRIBUTE.t)) return { tensor: decodeTensor(attribute.message(ATTRIBUTE.t), external)[1] };
  if (attribute.has(ATTRIBUTE.g)) return { graph: decodeGraph(attribute.message(ATTRIBUTE.g), external) };
  if (!isStandard && attribute.except(Object.values(ATTRIBUTE)).length > 0) return undefined;
  switch (attribute.integer(ATTRIBUTE.type)) {
    case KIND.float:
      return { float: attribute.floats(ATTRIBUTE.f).at(-1) ?? 0 };
    case KIND.floats:
      return { floats: attribute.floats(ATTRIBUTE.floats) };
    case KIND.int: {
      const bigint = attribute.integers(ATTRIBUTE.i).at(-1) ?? 0n;
      return isExact(bigint) ? Number(bigint) : { bigint };
    }
    case KIND.ints: {
      const bigints = attribute.integers(ATTRIBUTE.ints);
      return bigints.every(isExact) ? bigints.map(Number) : { bigints };
    }
    case KIND.string:
      return attribute.texts(ATTRIBUTE.s).every(isText) ? attribute.text(ATTRIBUTE.s) : undefined;
    case KIND.strings: {
      const strings = attribute.texts(ATTRIBUTE.strings);
      return strings.every(isText) ? { strings } : undefined;
    }
  }
  return undefined;
}
