import { create, toBinary } from '@bufbuild/protobuf';
import { GraphSchema } from '../../../packages/formats/src/tensorflow/tensorflow_pb';

export const FLOAT = 1;
export const shapeOf = (lengths) =>
  lengths ? { axes: lengths.map((n) => ({ length: BigInt(n) })) } : { hasAnyRank: true };
export const node = (name, op, inputs = [], attributes = {}) => ({
  name,
  op,
  inputs,
  attributes: Object.entries(attributes).map(([key, [kind, value]]) => ({
    name: key,
    attribute: { content: { case: kind, value } },
  })),
});
export const placeholder = (name, lengths) =>
  node(name, 'Placeholder', [], { dtype: ['type', FLOAT], shape: ['shape', shapeOf(lengths)] });
export const X = placeholder('x', [-1, 2]);

export const graphOf = (nodes, functions = []) =>
  toBinary(GraphSchema, create(GraphSchema, { nodes, library: { functions } }));
