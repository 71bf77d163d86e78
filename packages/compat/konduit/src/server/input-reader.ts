import { ARRAY_OF, castTensor, type Tensor, type TensorSpec, toTensor } from '@inferloom/core';
import { readNpy, readNpyHeader } from '@inferloom/formats/arrays/npy';
import { readBinarySerde } from '@inferloom/formats/dl4j/binary-serde';
import { itemCounter, tensorCounter } from '@inferloom/runtime/hosting/limits';
import type { Body, FormPart, Limits } from '@inferloom/serving';
import { badRequest, bytesEach, inputError, MAX_DIMENSIONS, parseForm } from '@inferloom/serving';
import { ImageFile } from '../values';
import { MULTIPART } from './media';

/** Adds the input's name to any error that `read` throws. */
export function forInput<T>(input: string, read: () => T): T {
  try {
    return read();
  } catch (thrown) {
    throw inputError(thrown, input);
  }
}

/** Makes the tensors and the images of one request, and counts them against the limits. */
export class InputReader {
  readonly limits: Limits;
  readonly #countTensor: ReturnType<typeof tensorCounter>;
  readonly #countImage: () => void;

  constructor(limits: Limits) {
    this.limits = limits;
    this.#countTensor = tensorCounter(limits);
    this.#countImage = itemCounter(limits);
  }

  count({ type, shape }: TensorSpec & { shape: number[] }): void {
    if (shape.length > MAX_DIMENSIONS)
      throw badRequest(`The shape has ${shape.length} sides.`, `Give up to ${MAX_DIMENSIONS}.`);
    this.#countTensor(shape, bytesEach(type));
  }

  /** For a tensor that is no larger than the bytes that it was read from. */
  counted(tensor: Tensor): Tensor {
    this.count(tensor);
    return tensor;
  }

  image(bytes: Uint8Array): ImageFile {
    this.#countImage();
    return new ImageFile(bytes);
  }

  npy(bytes: Uint8Array): Tensor {
    this.count(readNpyHeader(bytes));
    return readNpy(bytes);
  }

  nd4j(bytes: Uint8Array): Tensor {
    return this.counted(readBinarySerde(bytes, 'The file'));
  }

  /** Nested lists are float32, as in Konduit, unless that would round a whole number. */
  nested(lists: unknown): Tensor {
    const tensor = this.counted(toTensor(lists));
    const { data } = tensor;
    const isNarrowed =
      data instanceof ARRAY_OF.float64 &&
      data.every((value) => !Number.isInteger(value) || Math.fround(value) === value);
    return isNarrowed ? castTensor(tensor, 'float32') : tensor;
  }

  parts(body: Body, contentType: string): Promise<FormPart[]> {
    return parseForm(body, contentType.replace(MULTIPART, 'multipart/form-data'), this.limits);
  }
}
