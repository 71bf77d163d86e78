// The numbers of the fields of onnx.proto that a Graph holds. All other fields pass through as `extra`.
export const MODEL = { irVersion: 1, graph: 7, opsetImport: 8, metadata: 14 };
export const OPSET = { domain: 1, version: 2 };
export const ENTRY = { key: 1, value: 2 };
export const GRAPH = { node: 1, initializer: 5, input: 11, output: 12, valueInfo: 13 };
export const GRAPH_NAME = 2;
export const NODE = { input: 1, output: 2, opType: 4, attribute: 5, domain: 7 };
export const ATTRIBUTE = { name: 1, f: 2, i: 3, s: 4, t: 5, g: 6, floats: 7, ints: 8, strings: 9, type: 20 };
export const TENSOR = { dims: 1, dataType: 2, name: 8, rawData: 9, externalData: 13, dataLocation: 14 };
/** Where a tensor without raw data lists its elements. */
export const LISTED = { floats: 4, int32s: 5, int64s: 7, doubles: 10, uint64s: 11 };
export const VALUE = { name: 1, type: 2 };
export const TYPE = { tensor: 1 };
export const TENSOR_TYPE = { elemType: 1, shape: 2 };
export const SHAPE = { dim: 1 };
export const DIMENSION = { value: 1, param: 2 };

/** The values of an attribute's `type`. */
export const KIND = { float: 1, int: 2, string: 3, tensor: 4, graph: 5, floats: 6, ints: 7, strings: 8 };
