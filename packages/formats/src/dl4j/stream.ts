import type { Tensor } from '@inferloom/core';
import { invalid } from '@inferloom/graph/build/problems';
import { MOST_RANK, readElements, type StoredType, storedType, viewOf } from './array';

/** By each buffer's first string. The modes from before 1.0.0-beta2 count in 32 bits. */
const COUNT_BYTES: Record<string, number> = { DIRECT: 4, HEAP: 4, JAVACPP: 4, LONG_SHAPE: 8, MIXED_DATA_TYPES: 8 };

/** Reads what a Java `DataOutputStream` wrote, which is big-endian. */
export class JavaStream {
  /** The allocation mode of the last buffer. */
  allocation = '';
  #left: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.#left = bytes;
  }

  #take(length: number): Uint8Array {
    if (!(length >= 0 && length <= this.#left.length)) invalid('it is cut off');
    const taken = this.#left.subarray(0, length);
    this.#left = this.#left.subarray(length);
    return taken;
  }

  flag(): boolean {
    return this.#take(1)[0] !== 0;
  }

  int(): number {
    return viewOf(this.#take(4)).getInt32(0);
  }

  double(): number {
    return viewOf(this.#take(8)).getFloat64(0);
  }

  text(): string {
    return new TextDecoder().decode(this.#take(viewOf(this.#take(2)).getUint16(0)));
  }

  #buffer(): { stored: StoredType; bytes: Uint8Array; length: number } {
    this.allocation = this.text();
    const width = COUNT_BYTES[this.allocation];
    if (typeof width !== 'number') invalid('it does not hold an ND4J array');
    const length = width === 4 ? this.int() : Number(viewOf(this.#take(8)).getBigInt64(0));
    const stored = storedType(this.text());
    return { stored, length, bytes: this.#take(length * stored.bytes) };
  }

  /** As `Nd4j.write` stores it: a buffer for the shape, and one for the elements. */
  array(): Tensor {
    const shape = this.#buffer();
    const [view, length] = [viewOf(shape.bytes), Math.min(shape.length, 2 * MOST_RANK + 4)];
    const header = Array.from({ length }, (_, i) => Number(shape.stored.get(view, i * shape.stored.bytes, false)));
    const { stored, bytes } = this.#buffer();
    return readElements(header, stored, bytes, false);
  }
}
