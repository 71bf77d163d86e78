import { Table } from '../../../packages/formats/src/flatbuffer-table';

const [SUBGRAPHS, TENSORS, SHAPE, SIGNATURE] = [2, 0, 0, 7];

/** A copy in which each free length is what it was at conversion. LiteRT.js takes no input for a free one. */
export function withFixedShapes(model: Uint8Array) {
  const copy = new Uint8Array(model);
  for (const tensor of Table.root(copy, 'model').tables(SUBGRAPHS)[0].tables(TENSORS)) {
    const { byteOffset, length } = tensor.bytes(SIGNATURE);
    if (length > 0) new Int32Array(copy.buffer, byteOffset, length).set(tensor.numbers(SHAPE, 'int32'));
  }
  return copy;
}
