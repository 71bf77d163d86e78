import { isTensor, nestedJson, type Tensor } from '@inferloom/core';
import { ImageFile, type Value } from '../../values';
import { toBase64 } from '../media';
import { writeArray } from './arrays';

/** Konduit's releases wrote tensors in both ways. */
export const TENSOR_FORMS = ['nested', 'base64'] as const;
export type TensorForm = (typeof TENSOR_FORMS)[number];

const MAX_NESTED_RANK = 4;

/** A double keeps its point, and so its type. What JSON has no number for is quoted, as Java does. */
function writeDouble(value: number): string {
  if (!Number.isFinite(value)) return `"${value}"`;
  const text = Object.is(value, -0) ? '-0' : String(value);
  return /[.e]/.test(text) ? text : `${text}.0`;
}

/** As Java prints a float: 5.1, and not 5.099999904632568. Nine digits are always enough. */
function shortFloat(value: number): number {
  if (Number.isInteger(value)) return value;
  const short = Number(value.toPrecision(7));
  return Math.fround(short) === value ? short : Number(value.toPrecision(9));
}

function writeElement(element: unknown, type: Tensor['type']): string {
  if (type.startsWith('float'))
    return writeDouble(type === 'float64' ? (element as number) : shortFloat(element as number));
  return type === 'string' ? JSON.stringify(element) : String(type === 'bool' ? Boolean(element) : element);
}

function writeTensor(tensor: Tensor, form: TensorForm): string {
  const { type, shape, data } = tensor;
  const showsShape = shape.length > 0 && shape.length <= MAX_NESTED_RANK && data.length > 0;
  if (type === 'string' || (form === 'nested' && showsShape))
    return nestedJson(shape, (i) => writeElement(data[i], type));
  const { name, bytes } = writeArray(tensor);
  return JSON.stringify({ '@NDArrayType': name, '@NDArrayShape': shape, '@NDArrayDataBase64': toBase64(bytes) });
}

export function writeJson(value: Value | undefined, form: TensorForm): string {
  if (typeof value === 'number') return writeDouble(value);
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value ?? null);
  if (isTensor(value)) return writeTensor(value, form);
  if (value instanceof Uint8Array) return JSON.stringify({ '@BytesBase64': toBase64(value) });
  if (value instanceof ImageFile) return JSON.stringify({ '@ImageFormat': 'PNG', '@ImageData': toBase64(value.bytes) });
  if (Array.isArray(value) || ArrayBuffer.isView(value))
    return `[${Array.from(value as Value[], (item) => writeJson(item, form))}]`;
  return `{${Object.entries(value).map(([key, member]) => `${JSON.stringify(key)}:${writeJson(member, form)}`)}}`;
}
