import { sizeOf } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { invalid, type Value } from '@inferloom/graph/build';
import { JavaStream } from './stream';

/** A network's one vector of parameters, of which each layer takes the next slice. */
export class Parameters {
  /** ND4J's name for how it was allocated, which changed in 1.0.0-beta2 and in beta4. */
  readonly allocation: string;
  /** Whether it is [N], as 1.0.0-M2.1 saves it, and not [1,N]. */
  readonly isVector: boolean;
  readonly #all: Float32Array;
  #used = 0;

  /** A network with no parameters has an empty file. */
  constructor(bytes: Uint8Array) {
    const stream = new JavaStream(bytes);
    const array = bytes.length > 0 ? stream.floats() : undefined;
    this.#all = array?.data ?? new Float32Array();
    this.isVector = array?.shape.length === 1;
    this.allocation = stream.allocation;
  }

  /** In row-major order. So a matrix that DL4J keeps by columns is taken with its lengths swapped. */
  take(...shape: number[]): Value {
    const [start, size] = [this.#used, sizeOf(shape)];
    if (size === 0) invalid(`its weights are [${shape}]`);
    this.#used += size;
    if (this.#used > this.#all.length) invalid(`the ${this.#all.length} parameters of coefficients.bin are too few`);
    return g.constant('float32', shape, this.#all.subarray(start, this.#used));
  }

  checkAllTaken(): void {
    const { length } = this.#all;
    if (this.#used < length) invalid(`coefficients.bin has ${length} parameters, but the layers take ${this.#used}`);
  }
}
