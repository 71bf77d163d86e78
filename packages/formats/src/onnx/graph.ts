import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';
import { type OnnxProgram, sizeOf } from '@inferloom/core';
import { ONNX_TYPES } from '@inferloom/graph/element-types';
import { unpackedBy } from './blocks';
import type { Attribute, Node, Tensor } from './onnx_pb';
import { modelOf } from './program';

/** Whole numbers that are wider than a byte are shapes, indices and biases, which a double holds. */
export type Elements = Float32Array | Int8Array | Uint8Array | Float64Array;

export interface Constant {
  shape: number[];
  /** It may lie in the model's file, so it must be neither changed nor kept. */
  readonly data: Elements;
  /** For float32, the same numbers where they lie, which spares the copy that aligning them may take. */
  floatBytes?: Uint8Array;
  /** For floats that are stored packed: writes those from `start` on, which spares making them all. */
  unpack?(start: number, into: Float32Array): Float32Array;
}

export interface GraphNode {
  /** After its domain, if that is not ONNX's own. */
  op: string;
  /** An optional input that is left out is the empty string. */
  inputs: string[];
  outputs: string[];
  /** A tensor is given as its elements, or as a string if it is of another type. */
  attributes: Record<string, number | number[] | string | Elements | undefined>;
}

/** An ONNX graph as plain data, for an engine of our own. */
export interface PlainGraph {
  opset: number;
  /** In the order that they run. */
  nodes: GraphNode[];
  /** `undefined` for a computed value, and for a constant of a type that `Elements` does not hold. */
  constant(name: string): Constant | undefined;
}

const [FLOAT_DATA_FIELD, INT32_DATA_FIELD] = [4, 5];
export const isStandard = ({ domain }: { domain: string }): boolean => domain === '' || domain === 'ai.onnx';

/** The values that a node reads, with those that the bodies of If, Loop and Scan read from outside. */
export function readsOf({ input, attribute }: Node): string[] {
  const bodies = attribute.flatMap(({ g }) => g ?? []);
  return [
    ...input,
    ...bodies.flatMap(({ node, output }) => [...node.flatMap(readsOf), ...output.map(({ name }) => name)]),
  ];
}

export function decodeGraph(program: OnnxProgram): PlainGraph {
  const { graph, opsetImport } = modelOf(program);
  const read = (tensor: Tensor): Constant | undefined => constantOf(tensor, rawBytes(tensor, program.externalData));
  const constants = new Map(graph?.initializer.map((tensor) => [tensor.name, read(tensor)]));
  const nodes: GraphNode[] = [];
  for (const { opType, domain, input: inputs, output: outputs, attribute } of graph?.node ?? []) {
    const [first] = attribute;
    if (opType === 'Constant' && first) {
      constants.set(outputs[0] ?? '', first.t ? read(first.t) : literalOf(first));
      continue;
    }
    // Exporters write a repeated weight as an Identity of its first use.
    if (opType === 'Identity' && constants.has(inputs[0] ?? '')) {
      constants.set(outputs[0] ?? '', constants.get(inputs[0] ?? ''));
      continue;
    }
    const attributes = Object.fromEntries(
      attribute.map((each) => [
        each.name,
        each.t ? (read(each.t)?.data.slice() ?? 'unreadable') : attributeValue(each),
      ]),
    );
    const node = { op: isStandard({ domain }) ? opType : `${domain}.${opType}`, inputs, outputs, attributes };
    const weights = unpackedBy(node, (name) => constants.get(name));
    if (weights) constants.set(outputs[0] ?? '', weights);
    else nodes.push(node);
  }
  return {
    opset: Number(opsetImport.find(isStandard)?.version ?? 0),
    nodes,
    constant: (name) => constants.get(name),
  };
}

function attributeValue({ type, f, i, s, ints }: Attribute): number | number[] | string | undefined {
  return type === 3 ? new TextDecoder().decode(s) : { 1: f, 2: Number(i), 7: ints.map(Number) }[type];
}

function literalOf({ name, f, i, ints }: Attribute): Constant | undefined {
  return {
    value_float: { shape: [], data: Float32Array.of(f) },
    value_int: { shape: [], data: Float64Array.of(Number(i)) },
    value_ints: { shape: [ints.length], data: Float64Array.from(ints, Number) },
  }[name];
}

function rawBytes({ rawData, externalData }: Tensor, files: OnnxProgram['externalData']): Uint8Array {
  const {
    location,
    offset = 0,
    length = Infinity,
  } = Object.fromEntries(externalData.map(({ key, value }) => [key, value]));
  const file = files.find(({ path }) => path === location);
  return file ? file.data.subarray(Number(offset), Number(offset) + Number(length)) : rawData;
}

function constantOf({ dims, dataType, int64Data, $unknown = [] }: Tensor, raw: Uint8Array): Constant | undefined {
  const shape = dims.map(Number);
  const length = sizeOf(shape);
  const packed = (field: number): Uint8Array => {
    const found = $unknown.find(({ no, wireType }) => no === field && wireType === WireType.LengthDelimited);
    return found ? new BinaryReader(found.data).bytes() : new Uint8Array();
  };
  if (dataType === ONNX_TYPES.float32) {
    const floatBytes = raw.length > 0 ? raw : packed(FLOAT_DATA_FIELD);
    return floatBytes.length === length * 4 ? floatsIn(floatBytes, shape) : undefined;
  }

  const aligned = (width: number): ArrayBuffer =>
    new Uint8Array(raw.subarray(0, raw.length - (raw.length % width))).buffer;
  const listed: number[] = [];
  for (const reader = new BinaryReader(packed(INT32_DATA_FIELD)); reader.pos < reader.len; )
    listed.push(reader.int32());
  const isRaw = raw.length > 0;
  const data = {
    [ONNX_TYPES.uint8]: () =>
      isRaw ? new Uint8Array(raw.buffer, raw.byteOffset, raw.length) : Uint8Array.from(listed),
    [ONNX_TYPES.int8]: () => (isRaw ? new Int8Array(raw.buffer, raw.byteOffset, raw.length) : Int8Array.from(listed)),
    [ONNX_TYPES.int32]: () => Float64Array.from(isRaw ? new Int32Array(aligned(4)) : listed),
    [ONNX_TYPES.int64]: () => Float64Array.from(isRaw ? new BigInt64Array(aligned(8)) : int64Data, Number),
  }[dataType]?.();
  return data?.length === length ? { shape, data } : undefined;
}

function floatsIn(floatBytes: Uint8Array, shape: number[]): Constant {
  let data: Float32Array | undefined;
  return {
    shape,
    floatBytes,
    get data() {
      const { buffer, byteOffset, length } = floatBytes;
      data ??=
        byteOffset % 4
          ? new Float32Array(new Uint8Array(floatBytes).buffer)
          : new Float32Array(buffer, byteOffset, length / 4);
      return data;
    },
  };
}
