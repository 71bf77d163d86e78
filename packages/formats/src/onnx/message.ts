import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';
import type { Extra } from '@inferloom/graph/graph';

/** The numbers of a message's fields, by name. */
export type Fields = Record<string, number>;

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/**
 * One protobuf message, read in place. Generated code would turn millions of listed weights into objects, and would
 * add its reflection to every page's download.
 */
export class Message {
  /** The fields that are not among those named, each with its tag. */
  readonly extra: Extra = [];
  readonly #bytes: Uint8Array;
  /** For each field, where each of its values starts and ends. */
  readonly #spans: number[][] = [];

  constructor(bytes: Uint8Array, fields: Fields) {
    this.#bytes = bytes;
    for (const field of Object.values(fields)) this.#spans[field] = [];
    for (const reader = new BinaryReader(bytes); reader.pos < reader.len; ) {
      const start = reader.pos;
      const [field, wireType] = reader.tag();
      const { length } = wireType === WireType.LengthDelimited ? reader.bytes() : reader.skip(wireType, field);
      const spans = this.#spans[field];
      if (spans) spans.push(reader.pos - length, reader.pos);
      else this.extra.push(bytes.subarray(start, reader.pos));
    }
  }

  has(field: number): boolean {
    return Boolean(this.#spans[field]?.length);
  }

  /** A view of each value of a field. */
  all(field: number): Uint8Array[] {
    const spans = this.#spans[field] ?? [];
    return Array.from({ length: spans.length / 2 }, (_, i) => this.#bytes.subarray(spans[2 * i], spans[2 * i + 1]));
  }

  /** A field's values end to end. That is how protobuf merges a message's parts, and how it packs numbers. */
  joined(field: number): Uint8Array {
    const spans = this.#spans[field] ?? [];
    if (spans.length <= 2) return this.#bytes.subarray(spans[0] ?? 0, spans[1] ?? 0);
    // Without a view of each value, since a forest's attributes list millions.
    const whole = new Uint8Array(spans.reduce((sum, at, i) => sum + (i % 2 ? at : -at), 0));
    for (let [i, to] = [0, 0]; i < spans.length; i += 2)
      for (let from = spans[i] as number; from < (spans[i + 1] as number); )
        whole[to++] = this.#bytes[from++] as number;
    return whole;
  }

  message(field: number, fields: Fields): Message {
    return new Message(this.joined(field), fields);
  }

  /** Reads each of a field's messages, and keeps only what `read` makes of it. */
  map<Result>(field: number, fields: Fields, read: (message: Message) => Result): Result[] {
    return this.all(field).map((bytes) => read(new Message(bytes, fields)));
  }

  texts(field: number): string[] {
    return this.all(field).map((bytes) => decoder.decode(bytes));
  }

  text(field: number): string {
    return this.texts(field).at(-1) ?? '';
  }

  integers(field: number): bigint[] {
    return this.#list(field, (reader) => BigInt(reader.int64()));
  }

  integer(field: number): number {
    return Number(this.integers(field).at(-1) ?? 0);
  }

  floats(field: number): number[] {
    return this.#list(field, (reader) => reader.float());
  }

  #list<Value>(field: number, next: (reader: BinaryReader) => Value): Value[] {
    const values: Value[] = [];
    for (const reader = new BinaryReader(this.joined(field)); reader.pos < reader.len; ) values.push(next(reader));
    return values;
  }
}
