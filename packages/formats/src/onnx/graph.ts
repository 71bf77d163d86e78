import { fromBinary } from '@bufbuild/protobuf';
import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';
import { type OnnxProgram, sizeOf } from '@inferloom/core';
import { ONNX_TYPES } from './element-types';
import { type Attribute, ModelSchema, type Tensor } from './onnx_pb';

export interface Constant {
  shape: number[];
  /** Whole numbers are shapes and indices, which a float holds exactly. */
  data: Float32Array;
}

export interface GraphNode {
  /** After its domain, if that is not ONNX's own. */
  op: string;
  /** An optional input that is left out is the empty string. */
  inputs: string[];
  outputs: string[];
  attributes: Record<string, number | number[] | string | undefined>;
}

/** An ONNX graph as plain data, for an engine of our own. */
export interface PlainGraph {
  opset: number;
  /** In the order that they run. */
  nodes: GraphNode[];
  /** `undefined` for a computed value, and for a constant that is neither float32 nor int64 inside the file. */
  constant(name: string): Constant | undefined;
}

const FLOAT_DATA_FIELD = 4;
const isStandard = (domain: string): boolean => domain === '' || domain === 'ai.onnx';

export function decodeGraph({ bytes }: OnnxProgram): PlainGraph {
  const { graph, opsetImport } = fromBinary(ModelSchema, bytes);
  const tensors = new Map(graph?.initializer.map((tensor) => [tensor.name, tensor]));
  const nodes: GraphNode[] = [];
  for (const { opType, domain, input: inputs, output: outputs, attribute } of graph?.node ?? []) {
    // Exporters write a repeated weight as an Identity of its first use.
    const held =
      opType === 'Constant' ? attribute[0]?.t : opType === 'Identity' ? tensors.get(inputs[0] ?? '') : undefined;
    if (held) {
      tensors.set(outputs[0] ?? '', held);
      continue;
    }
    const attributes = Object.fromEntries(attribute.map((each) => [each.name, attributeValue(each)]));
    nodes.push({ op: isStandard(domain) ? opType : `${domain}.${opType}`, inputs, outputs, attributes });
  }
  return {
    opset: Number(opsetImport.find(({ domain }) => isStandard(domain))?.version ?? 0),
    nodes,
    constant(name) {
      const tensor = tensors.get(name);
      const data = tensor && elementsOf(tensor);
      const shape = tensor?.dims.map(Number) ?? [];
      return data?.length === sizeOf(shape) ? { shape, data } : undefined;
    },
  };
}

function attributeValue({ type, f, i, s, ints }: Attribute): GraphNode['attributes'][string] {
  return { 1: f, 2: Number(i), 3: new TextDecoder().decode(s), 7: ints.map(Number) }[type];
}

/** Always a copy, so the caller may change it. */
function elementsOf({ dataType, rawData, int64Data, $unknown = [] }: Tensor): Float32Array | undefined {
  const aligned = (bytes: Uint8Array, width: number): ArrayBuffer =>
    new Uint8Array(bytes.subarray(0, bytes.length - (bytes.length % width))).buffer;
  if (dataType === ONNX_TYPES.int64)
    return Float32Array.from(rawData.length > 0 ? new BigInt64Array(aligned(rawData, 8)) : int64Data, Number);
  if (dataType !== ONNX_TYPES.float32) return undefined;
  const packed = $unknown.find(({ no, wireType }) => no === FLOAT_DATA_FIELD && wireType === WireType.LengthDelimited);
  return new Float32Array(aligned(packed ? new BinaryReader(packed.data).bytes() : rawData, 4));
}
