// TensorFlow's TensorProto, both ways.

import type { MessageInitShape } from '@bufbuild/protobuf';
import type { ElementType, Tensor, TensorSpec } from '@inferloom/core';
import { badRequest, fromElements, fromRaw, type InputTensor, toBytes, toRaw } from '@inferloom/serving';
import { DTYPES } from './protocol';
import type { Dense, DenseSchema, ShapeSchema } from './serving_pb';

const TYPES = new Map<number, ElementType>(
  Object.entries(DTYPES).map(([type, { number }]) => [number, type as ElementType]),
);

export function inputTensorOf(name: string, dense: Dense): InputTensor {
  const type = TYPES.get(dense.dtype);
  if (!type) {
    const reason = `The input "${name.slice(0, 100)}" has the dtype ${dense.dtype}, which is not read.`;
    throw badRequest(reason, "Send the dtype that the model's metadata gives.");
  }
  const shape = dense.shape?.sides.map(({ size }) => Number(size)) ?? [];
  return { name, type, shape, read: () => read(dense, type, shape) };
}

function read(dense: Dense, type: ElementType, shape: number[]) {
  const elements: unknown[] = dense[DTYPES[type].list];
  if (dense.content.length > 0) {
    if (type === 'string') throw badRequest('Strings are not read from tensor_content.', 'Use string_val.');
    if (elements.length > 0) throw badRequest('It has both tensor_content and values.', 'Send one.');
    return fromRaw(type, shape, dense.content);
  }
  if (type !== 'float16') return fromElements(type, shape, elements);
  return fromRaw(type, shape, toRaw(fromElements('uint16', shape, elements) as Tensor));
}

export function toShape(shape: TensorSpec['shape']): MessageInitShape<typeof ShapeSchema> {
  return { sides: shape?.map((side) => ({ size: BigInt(side ?? -1) })), unknownRank: !shape };
}

export function toDense(tensor: Tensor): MessageInitShape<typeof DenseSchema> {
  const { type, shape, data } = tensor;
  const values = type === 'string' ? { strings: (data as string[]).map(toBytes) } : { content: toRaw(tensor) };
  return { dtype: DTYPES[type].number, shape: toShape(shape), ...values };
}
