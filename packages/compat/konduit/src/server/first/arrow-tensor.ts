// Arrow's Tensor message, which its JavaScript libraries do not write. Fields are numbered as in Tensor.fbs.

import type { Tensor } from '@inferloom/core';
import { encodeElements, widthOf } from '@inferloom/graph/tensor/bytes';
import { stridesOf } from '@inferloom/graph/tensor/view';
import { badRequest } from '@inferloom/serving/status';
import { Type } from '@uwdata/flechette';
import { Builder } from 'flatbuffers';

const [VERSION_5, TENSOR_HEADER] = [4, 4];
const PREFIX_BYTES = 8;
const ALIGNMENT = 64;

export function writeArrowTensor(tensor: Tensor): Uint8Array {
  const { type, shape } = tensor;
  if (type === 'string') throw badRequest('Text cannot be written as an Arrow tensor.', 'Ask for JSON.');
  const [body, width, isFloat] = [encodeElements(tensor), widthOf(type), type.startsWith('float')];
  const builder = new Builder();
  const table = (fields: number, add: () => void): number => {
    builder.startObject(fields);
    add();
    return builder.endObject();
  };
  const vector = <Item>(items: Item[], itemBytes: number, add: (item: Item) => void): number => {
    builder.startVector(itemBytes, items.length, itemBytes);
    for (const item of [...items].reverse()) add(item);
    return builder.endVector();
  };

  const element = table(2, () => {
    if (isFloat) return builder.addFieldInt16(0, Math.log2(width) - 1, 0);
    builder.addFieldInt32(0, 8 * width, 0);
    builder.addFieldInt8(1, Number(type.startsWith('int')), 0);
  });
  const sides = shape.map((size) => table(2, () => builder.addFieldInt64(0, BigInt(size), 0n)));
  const dimensions = vector(sides, 4, (side) => builder.addOffset(side));
  const strides = vector(stridesOf(tensor), 8, (stride) => builder.addInt64(BigInt(stride * width)));
  const header = table(5, () => {
    builder.addFieldInt8(0, isFloat ? Type.Float : Type.Int, 0);
    builder.addFieldOffset(1, element, 0);
    builder.addFieldOffset(2, dimensions, 0);
    builder.addFieldOffset(3, strides, 0);
    // The length of its data and their offset in the body, written backwards.
    builder.addInt64(BigInt(body.length));
    builder.addInt64(0n);
    builder.addFieldStruct(4, builder.offset(), 0);
  });
  builder.finish(
    table(4, () => {
      builder.addFieldInt16(0, VERSION_5, 0);
      builder.addFieldInt8(1, TENSOR_HEADER, 0);
      builder.addFieldOffset(2, header, 0);
      builder.addFieldInt64(3, BigInt(body.length), 0n);
    }),
  );

  const message = builder.asUint8Array();
  const start = Math.ceil((PREFIX_BYTES + message.length) / ALIGNMENT) * ALIGNMENT;
  const bytes = new Uint8Array(start + body.length);
  new Int32Array(bytes.buffer, 0, 2).set([-1, start - PREFIX_BYTES]);
  bytes.set(message, PREFIX_BYTES);
  bytes.set(body, start);
  return bytes;
}
