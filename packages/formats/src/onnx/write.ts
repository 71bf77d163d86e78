// A Graph to ONNX's encoding, for ONNX Runtime, `convert` and `quantize`.

import { bytesOf, floatsOf } from '@inferloom/graph/constants';
import { onnxCodeOf } from '@inferloom/graph/element-types';
import type {
  Attribute,
  Constant,
  DataFile,
  Dimension,
  Graph,
  Node,
  Subgraph,
  ValueInfo,
} from '@inferloom/graph/graph';
import type { GraphModel, OnnxFile } from '@inferloom/graph/model';
import { localName } from '@inferloom/graph/nodes';
import { type Chunks, floats, integers, join, nested, texts } from './chunks';
import * as fields from './fields';

const { ATTRIBUTE, DIMENSION, ENTRY, GRAPH, KIND, MODEL, NODE, OPSET, SHAPE, TENSOR, TENSOR_TYPE, TYPE, VALUE } =
  fields;

/** The one that goes with the builder's opset. */
const DEFAULT_IR_VERSION = 8;
/** The one that goes with opset 13. In the oldest, weights must be listed as inputs too. */
const LEAST_IR_VERSION = 7;
const EXTERNAL = 1;

/** Collects the files that constants stay in. Without one, their bytes go into the model. */
type Files = Set<DataFile> | undefined;

/** What ONNX Runtime loads: the model's own file unless a pass has changed its graph. Weights stay in their files. */
export function toOnnxFile({ graph, source }: GraphModel): OnnxFile {
  if (source?.graph === graph) return source;
  const files = new Set<DataFile>();
  return { bytes: encodeModel(graph, files), externalData: [...files] };
}

/** One file, with all the weights inside. */
export const writeOnnx = (graph: Graph): Uint8Array<ArrayBuffer> => encodeModel(graph, undefined);

const entries = (field: number, record: Record<string, string>): Chunks =>
  Object.entries(record).flatMap(([key, value]) => nested(field, texts(ENTRY.key, [key]), texts(ENTRY.value, [value])));

function encodeModel(graph: Graph, files: Files): Uint8Array<ArrayBuffer> {
  const { opset, domains, metadata, fileVersion = DEFAULT_IR_VERSION, fileExtra = [] } = graph;
  const versions = Object.entries(opset ? { '': opset, ...domains } : domains);
  return join([
    ...integers(MODEL.irVersion, [Math.max(fileVersion, LEAST_IR_VERSION)]),
    ...nested(MODEL.graph, encodeGraph(graph, files)),
    ...versions.flatMap(([domain, version]) =>
      nested(MODEL.opsetImport, texts(OPSET.domain, [domain]), integers(OPSET.version, [version])),
    ),
    ...entries(MODEL.metadata, metadata),
    ...fileExtra,
  ]);
}

function encodeGraph({ inputs, outputs, nodes, constants, declared, extra }: Subgraph, files: Files): Chunks {
  // A constant with several names is stored under the first.
  const stored = new Map<Constant, string>();
  const aliases: Node[] = [];
  for (const [name, constant] of constants) {
    const first = stored.get(constant);
    if (first === undefined) stored.set(constant, name);
    else aliases.push({ op: 'Identity', inputs: [first], outputs: [name], attributes: {} });
  }
  const values = (field: number, all: ValueInfo[]): Chunks => all.flatMap((value) => nested(field, encodeValue(value)));
  return [
    ...[...aliases, ...nodes].flatMap((node) => nested(GRAPH.node, encodeNode(node, files))),
    ...[...stored].flatMap(([constant, name]) => nested(GRAPH.initializer, encodeTensor(name, constant, files))),
    ...values(
      GRAPH.input,
      inputs.filter(({ name }) => !constants.has(name)),
    ),
    ...values(GRAPH.output, outputs),
    ...values(GRAPH.valueInfo, declared),
    // A graph must have a name. That of one from a file is in its `extra`.
    ...(extra ?? texts(fields.GRAPH_NAME, ['graph'])),
  ];
}

function encodeValue({ name, type, shape, extra = [] }: ValueInfo): Chunks {
  const named = texts(VALUE.name, [name]);
  if (type === undefined) return [...named, ...extra];
  const dimensions = shape?.flatMap((dimension) => nested(SHAPE.dim, encodeDimension(dimension)));
  const tensor = nested(
    TYPE.tensor,
    integers(TENSOR_TYPE.elemType, [onnxCodeOf(type)]),
    dimensions ? nested(TENSOR_TYPE.shape, dimensions) : [],
  );
  return [...named, ...nested(VALUE.type, tensor), ...extra];
}

function encodeDimension(dimension: Dimension): Chunks {
  if (dimension === null) return [];
  return typeof dimension === 'string' ? texts(DIMENSION.param, [dimension]) : integers(DIMENSION.value, [dimension]);
}

function encodeTensor(name: string, constant: Constant, files: Files): Chunks {
  const { type, shape, blocks, file, extra = [] } = constant;
  const bytes = blocks ? bytesOf(floatsOf(constant) as Float32Array) : constant.bytes;
  const head = [
    integers(TENSOR.dims, shape),
    integers(TENSOR.dataType, [onnxCodeOf(type)]),
    texts(TENSOR.name, [name]),
  ];
  if (!bytes || !file || !files) return [...head, bytes ? nested(TENSOR.rawData, [bytes]) : [], extra].flat();
  files.add(file);
  const place = {
    location: file.path,
    offset: `${bytes.byteOffset - file.data.byteOffset}`,
    length: `${bytes.length}`,
  };
  return [...head, entries(TENSOR.externalData, place), integers(TENSOR.dataLocation, [EXTERNAL]), extra].flat();
}

function encodeNode(node: Node, files: Files): Chunks {
  const { domain, inputs, outputs, attributes, extra = [] } = node;
  return [
    ...texts(NODE.input, inputs),
    ...texts(NODE.output, outputs),
    ...texts(NODE.opType, [localName(node)]),
    ...Object.entries(attributes).flatMap(([name, value]) =>
      nested(NODE.attribute, encodeAttribute(name, value, files)),
    ),
    ...texts(NODE.domain, domain ? [domain] : []),
    ...extra,
  ];
}

function encodeAttribute(name: string, value: Attribute, files: Files): Chunks {
  const of = (kind: number, content: Chunks): Chunks =>
    texts(ATTRIBUTE.name, [name]).concat(content, integers(ATTRIBUTE.type, [kind]));
  if (typeof value === 'number') return of(KIND.int, integers(ATTRIBUTE.i, [value]));
  if (typeof value === 'string') return of(KIND.string, texts(ATTRIBUTE.s, [value]));
  if (Array.isArray(value)) return of(KIND.ints, integers(ATTRIBUTE.ints, value));
  if ('bigint' in value) return of(KIND.int, integers(ATTRIBUTE.i, [value.bigint]));
  if ('bigints' in value) return of(KIND.ints, integers(ATTRIBUTE.ints, value.bigints));
  if ('float' in value) return of(KIND.float, floats(ATTRIBUTE.f, [value.float]));
  if ('floats' in value) return of(KIND.floats, floats(ATTRIBUTE.floats, value.floats));
  if ('strings' in value) return of(KIND.strings, texts(ATTRIBUTE.strings, value.strings));
  if ('tensor' in value) return of(KIND.tensor, nested(ATTRIBUTE.t, encodeTensor('', value.tensor, files)));
  if ('graph' in value) return of(KIND.graph, nested(ATTRIBUTE.g, encodeGraph(value.graph, files)));
  return value.opaque;
}
