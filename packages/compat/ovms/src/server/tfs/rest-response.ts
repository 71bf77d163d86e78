import { describeTensor, type ElementType, nestedJson, sizeOf, type Tensor } from '@inferloom/core';
import { badRequest } from '@inferloom/serving/status';

type Named = [name: string, tensor: Tensor][];

/** A whole float keeps its point, since clients take the type from the text. NaN and the infinities are bare. */
function writerOf(type: ElementType): (element: never) => string {
  if (type === 'string') return (text: string) => JSON.stringify(text);
  if (type === 'bool') return (byte: number) => String(byte !== 0);
  if (!type.startsWith('float')) return String;
  return (value: number) => (Number.isInteger(value) ? value.toFixed(1) : String(value));
}

/** The part of a tensor that starts at an element and spans the dimensions from `depth` on, as nested lists. */
function nest({ type, shape, data }: Tensor, depth: number, start: number): string {
  const write = writerOf(type);
  return nestedJson(shape.slice(depth), (index) => write(data[start + index] as never));
}

/** A lone output goes without its name. */
function record(outputs: Named, write: (tensor: Tensor) => string): string {
  const [only] = outputs;
  if (only && outputs.length === 1) return write(only[1]);
  return `{${outputs.map(([name, tensor]) => `${JSON.stringify(name)}:${write(tensor)}`)}}`;
}

export const inColumns = (outputs: Named): string => `{"outputs":${record(outputs, (tensor) => nest(tensor, 0, 0))}}`;

export function inRows(outputs: Named): string {
  const length = outputs[0]?.[1].shape[0];
  if (length === undefined || outputs.some(([, { shape }]) => shape[0] !== length)) {
    const described = outputs.map(([name, tensor]) => `"${name}" is ${describeTensor(tensor)}`).join(', ');
    const remedy = 'Send "inputs" in place of "instances".';
    throw badRequest(`The outputs do not share a first dimension: ${described}.`, remedy);
  }
  const rows = Array.from({ length }, (_, row) =>
    record(outputs, (tensor) => nest(tensor, 1, row * sizeOf(tensor.shape.slice(1)))),
  );
  return `{"predictions":[${rows.join()}]}`;
}
