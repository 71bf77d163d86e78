import { isRecord, sizeOf } from '@inferloom/core';
import { widthOf } from '@inferloom/graph/tensor/bytes';
import type { InputTensor, Limits } from '@inferloom/serving';
import { badRequest, fromBase64, fromElements, fromRaw, readJson } from '@inferloom/serving';
import { rejectExtensions, typeOf } from './protocol';

export const HEADER_LENGTH = 'inference-header-content-length';

export interface InferRequest {
  id?: string;
  tensors: InputTensor[];
  outputs: string[];
  isBinary(output: number): boolean;
}

function check(holds: unknown, reason: string): asserts holds {
  if (!holds) throw badRequest(reason, 'Send { inputs: [{ name, datatype, shape, data }] }.');
}

function parametersOf({ parameters }: Record<string, unknown>): Record<string, unknown> {
  if (parameters == null) return {};
  check(isRecord(parameters), '"parameters" is not an object.');
  rejectExtensions(parameters);
  return parameters;
}

/** The body is JSON, and with `headerLength` the bytes of some of its tensors follow. */
export function readRequest(body: Uint8Array, headerLength: string | undefined, limits: Limits): InferRequest {
  let offset = headerLength === undefined ? body.length : /^\d+$/.test(headerLength) ? Number(headerLength) : Infinity;
  const lengthError = (reason: string): Error =>
    badRequest(reason, 'Check Inference-Header-Content-Length and each "binary_data_size".');
  if (offset > body.length) throw lengthError(`The length of the JSON is not within the body's ${body.length} bytes.`);
  const request = readJson(body.subarray(0, offset), limits);
  check(isRecord(request) && Array.isArray(request.inputs), 'The request has no list of "inputs".');
  const { id, inputs } = request;
  const outputs = request.outputs ?? [];
  check(id == null || typeof id === 'string', '"id" is not a string.');
  check(Array.isArray(outputs), '"outputs" is not a list.');

  const tensors = inputs.map((input: unknown, index): InputTensor => {
    check(isRecord(input) && typeof input.name === 'string', `Input ${index} has no "name".`);
    const { name, datatype, data } = input;
    const title = `The input "${name.slice(0, 100)}"`;
    check(typeof datatype === 'string', `${title} has no "datatype".`);
    check(Array.isArray(input.shape), `${title} has no "shape".`);
    const shape = input.shape.map((side) => (typeof side === 'number' ? side : Number.NaN));
    const type = typeOf(datatype);
    const stated = parametersOf(input).binary_data_size;
    if (data != null) {
      check(Array.isArray(data), `${title} has "data" that is not a list.`);
      check(stated === undefined, `${title} has both "data" and "binary_data_size".`);
      const read: InputTensor['read'] = () => {
        const flat: unknown[] = data.some(Array.isArray) ? data.flat(Infinity) : data;
        return fromElements(type, shape, type === 'string' ? flat.map(unwrapBase64) : flat);
      };
      return { name, type, shape, read };
    }
    check(headerLength !== undefined || stated !== undefined, `${title} has no "data".`);
    // Some clients leave the size out.
    const size = stated ?? (type === 'string' ? body.length - offset : sizeOf(shape) * widthOf(type));
    if (typeof size !== 'number' || !Number.isInteger(size) || size < 0 || offset + size > body.length)
      throw lengthError(`${title} does not fit the ${body.length - offset} bytes that are left of the body.`);
    const bytes = body.subarray(offset, offset + size);
    offset += size;
    return { name, type, shape, read: () => fromRaw(type, shape, bytes) };
  });
  if (offset < body.length) throw lengthError(`The body has ${body.length - offset} bytes that belong to no input.`);

  const byDefault = parametersOf(request).binary_data_output === true;
  const requested = outputs.map((output: unknown, index) => {
    check(isRecord(output) && typeof output.name === 'string', `Output ${index} has no "name".`);
    return { name: output.name, isBinary: parametersOf(output).binary_data };
  });
  return {
    id: id ?? undefined,
    tensors,
    outputs: requested.map(({ name }) => name),
    isBinary: (index) => (requested[index]?.isBinary ?? byDefault) === true,
  };
}

const unwrapBase64 = (element: unknown): unknown =>
  isRecord(element) && typeof element.b64 === 'string' ? fromBase64(element.b64) : element;
