// TensorFlow's TensorProto, both ways.
import type { MessageInitShape } from '@bufbuild/protobuf';
import { type ElementType, failure, type Tensor, type TensorSpec } from '@inferloom/core';
import {
  fromElements,
  fromRaw,
  type InputTensor,
  toBytes,
  toRaw,
  type WireTensor,
} from '@inferloom/serving/tensors/raw';
import { DTYPES } from './protocol';
import type { Dense, DenseSchema, ShapeSchema } from './serving_pb';

const LIST_OF = {
  bool: 'bools',
  int8: 'ints',
  int16: 'ints',
  int32: 'ints',
  int64: 'int64s',
  uint8: 'ints',
  uint16: 'ints',
  uint32: 'uint32s',
  uint64: 'uint64s',
  float16: 'halves',
  float32: 'floats',
  float64: 'doubles',
  string: 'strings',
} as const satisfies Record<ElementType, keyof Dense>;

const TYPES = new Map(Object.entries(DTYPES).map(([type, { number }]) => [number, type as ElementType]));

export function inputTensorOf(name: string, dense: Dense): InputTensor {
  const type = TYPES.get(dense.dtype);
  if (!type) {
    const reason = `The input "${name.slice(0, 100)}" has the dtype ${dense.dtype}, which is not read.`;
    throw failure('invalid-input', reason, "Send the dtype that the model's metadata gives.");
  }
  const shape = dense.shape?.sides.map(({ size }) => Number(size)) ?? [];
  return { name, type, shape, read: () => read(dense, type, shape) };
}

function read(dense: Dense, type: ElementType, shape: number[]): WireTensor {
  const elements: unknown[] = dense[LIST_OF[type]];
  if (dense.content.length > 0) {
    if (type === 'string')
      throw failure('invalid-input', 'Strings are not read from tensor_content.', 'Use string_val.');
    if (elements.length > 0) throw failure('invalid-input', 'It has both tensor_content and values.', 'Send one.');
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
