import { invalid } from '@inferloom/graph/errors';
import { dataViewOf, decodeElements, type StoredType, widthOf } from '@inferloom/graph/tensor/bytes';
import { toNumbers } from '@inferloom/graph/tensor/convert';
import { MAX_RANK, readElements, storedType } from './array';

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
    return dataViewOf(this.#take(4)).getInt32(0);
  }

  double(): number {
    return dataViewOf(this.#take(8)).getFloat64(0);
  }

  text(): string {
    return new TextDecoder().decode(this.#take(dataViewOf(this.#take(2)).getUint16(0)));
  }

  #buffer(): { stored: StoredType; bytes: Uint8Array } {
    this.allocation = this.text();
    const width = COUNT_BYTES[this.allocation];
    if (typeof width !== 'number') invalid('it does not hold an ND4J array');
    const length = width === 4 ? this.int() : Number(dataViewOf(this.#take(8)).getBigInt64(0));
    const stored = storedType(this.text());
    return { stored, bytes: this.#take(length * widthOf(stored)) };
  }

  /** An array as `Nd4j.write` stores it: a buffer for the shape, and one for the elements. */
  floats(): { shape: number[]; data: Float32Array } {
    const shape = this.#buffer();
    const used = shape.bytes.subarray(0, (2 * MAX_RANK + 4) * widthOf(shape.stored));
    const header = Array.from<unknown, number>(decodeElements(shape.stored, used, { isBigEndian: true }), Number);
    const { stored, bytes } = this.#buffer();
    const array = readElements(header, stored, bytes, true);
    return { shape: array.shape, data: toNumbers('float32', array.data) as Float32Array };
  }
}
