import { invalid } from '@inferloom/graph/errors';
import { ByteBuffer } from 'flatbuffers';

interface Source {
  buffer: ByteBuffer;
  /** Tables may share their lists, so a small file could otherwise be read for ever. */
  bytesLeft: number;
  /** What the file should be, for errors. */
  kind: string;
}

const NUMBERS = {
  int8: [1, (buffer: ByteBuffer, at: number) => buffer.readInt8(at)],
  uint8: [1, (buffer: ByteBuffer, at: number) => buffer.readUint8(at)],
  uint16: [2, (buffer: ByteBuffer, at: number) => buffer.readUint16(at)],
  int32: [4, (buffer: ByteBuffer, at: number) => buffer.readInt32(at)],
  int64: [8, (buffer: ByteBuffer, at: number) => Number(buffer.readInt64(at))],
  float32: [4, (buffer: ByteBuffer, at: number) => buffer.readFloat32(at)],
  float64: [8, (buffer: ByteBuffer, at: number) => buffer.readFloat64(at)],
} as const;

/** A FlatBuffers table, read by the numbers of its fields. The library checks no bounds. */
export class Table {
  readonly #source: Source;
  readonly #start: number;

  static root(bytes: Uint8Array, kind: string): Table {
    return new Table({ buffer: new ByteBuffer(bytes), bytesLeft: 4 * bytes.length, kind }, 0);
  }

  private constructor(source: Source, pointer: number) {
    this.#source = source;
    this.#start = source.buffer.__indirect(pointer);
    this.#claim(this.#start, 4);
    this.#claim(this.#start - source.buffer.readInt32(this.#start), 4);
  }

  #claim(start: number, length: number): void {
    this.#source.bytesLeft -= length;
    const isInside = start >= 0 && length >= 0 && start + length <= this.#source.buffer.capacity();
    if (!isInside || this.#source.bytesLeft < 0) invalid(`it is not a whole ${this.#source.kind}`);
  }

  /** 0 for a field that is left out. */
  #place(field: number): number {
    const offset = this.#source.buffer.__offset(this.#start, 4 + 2 * field);
    return offset && this.#start + offset;
  }

  #extent(field: number, width: number): { start: number; length: number } {
    const [{ buffer }, place] = [this.#source, this.#place(field)];
    const [start, length] = place ? [buffer.__vector(place), buffer.__vector_len(place)] : [0, 0];
    this.#claim(start, length * width);
    return { start, length };
  }

  #list<T>(field: number, width: number, read: (at: number) => T): T[] {
    const { start, length } = this.#extent(field, width);
    return Array.from({ length }, (_, index) => read(start + index * width));
  }

  has(field: number): boolean {
    return this.#place(field) !== 0;
  }

  number(field: number, type: keyof typeof NUMBERS, fallback = 0): number {
    return this.has(field) ? NUMBERS[type][1](this.#source.buffer, this.#place(field)) : fallback;
  }

  numbers(field: number, type: keyof typeof NUMBERS): number[] {
    const [width, read] = NUMBERS[type];
    return this.#list(field, width, (at) => read(this.#source.buffer, at));
  }

  flag(field: number): boolean {
    return this.number(field, 'int8') !== 0;
  }

  bytes(field: number): Uint8Array {
    const { start, length } = this.#extent(field, 1);
    return this.#source.buffer.bytes().subarray(start, start + length);
  }

  text(field: number): string {
    return new TextDecoder().decode(this.bytes(field));
  }

  texts(field: number): string[] {
    const { buffer } = this.#source;
    return this.#list(field, 4, (at) => {
      this.#claim(buffer.__vector(at), buffer.__vector_len(at));
      return buffer.__string(at) as string;
    });
  }

  table(field: number): Table | undefined {
    return this.has(field) ? new Table(this.#source, this.#place(field)) : undefined;
  }

  tables(field: number): Table[] {
    return this.#list(field, 4, (at) => new Table(this.#source, at));
  }
}
