import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';
import type { Extra } from '@inferloom/graph/graph';

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** One file, with the reader that all its messages share. */
interface Source {
  bytes: Uint8Array;
  reader: BinaryReader;
}

/**
 * One protobuf message, read in place. Generated code would turn millions of listed weights into objects, and would
 * add its reflection to every page's download.
 */
export class Message {
  readonly #source: Source;
  /** Three numbers for each value: its field, where its tag starts, and where it ends. */
  readonly #index: number[] = [];

  static of(bytes: Uint8Array): Message {
    // Browsers decode no resizable buffer, which a large file has.
    const isResizable = Reflect.get(bytes.buffer, 'resizable');
    const decode = (text: Uint8Array): string => decoder.decode(isResizable ? text.slice() : text);
    return new Message({ bytes, reader: new BinaryReader(bytes, decode) }, [[0, bytes.length]]);
  }

  /** A message may come in several parts, which protobuf merges. */
  private constructor(source: Source, parts: [start: number, end: number][]) {
    this.#source = source;
    const { reader } = source;
    for (const [start, end] of parts) {
      for (reader.pos = start; reader.pos < end; ) {
        const at = reader.pos;
        const [field, wireType] = reader.tag();
        if (wireType === WireType.LengthDelimited) reader.pos = reader.uint32() + reader.pos;
        else if (wireType === WireType.Varint) reader.uint32();
        else reader.skip(wireType, field);
        this.#index.push(field, at, reader.pos);
      }
      if (reader.pos > end) throw new RangeError('A field runs past the end of its message.');
    }
  }

  has(field: number): boolean {
    for (let i = 0; i < this.#index.length; i += 3) if (this.#index[i] === field) return true;
    return false;
  }

  /** Views of all fields but these, each with its tag. */
  except(fields: number[]): Extra {
    const [index, others] = [this.#index, [] as Extra];
    for (let i = 0; i < index.length; i += 3)
      if (!fields.includes(index[i] as number)) others.push(this.#source.bytes.subarray(index[i + 1], index[i + 2]));
    return others;
  }

  /** Calls `visit` for each value of a field, with the reader just after its tag. */
  #each(field: number, visit: (reader: BinaryReader, end: number, hasLength: boolean) => void): void {
    const [index, { reader }] = [this.#index, this.#source];
    for (let i = 0; i < index.length; i += 3) {
      if (index[i] !== field) continue;
      reader.pos = index[i + 1] as number;
      visit(reader, index[i + 2] as number, reader.tag()[1] === WireType.LengthDelimited);
    }
  }

  #delimited<Value>(field: number, read: (reader: BinaryReader, end: number) => Value): Value[] {
    const values: Value[] = [];
    this.#each(field, (reader, end, hasLength) => {
      if (!hasLength) throw new TypeError(`Field ${field} is of the wrong type.`);
      values.push(read(reader, end));
    });
    return values;
  }

  /** Calls `next` to read each number of a field, whether they are packed or not. */
  eachNumber(field: number, next: (reader: BinaryReader) => void): void {
    this.#each(field, (reader, end, isPacked) => {
      if (isPacked) reader.uint32();
      while (reader.pos < end) next(reader);
    });
  }

  /** Reads each of a field's messages, and keeps only what `read` makes of it. */
  map<Result>(field: number, read: (message: Message) => Result): Result[] {
    return this.#delimited(field, (reader, end) => read(new Message(this.#source, [[end - reader.uint32(), end]])));
  }

  message(field: number): Message {
    return new Message(
      this.#source,
      this.#delimited(field, (reader, end) => [end - reader.uint32(), end]),
    );
  }

  /** A view of the field's value, if it has just one, and that is bytes or packed numbers. */
  view(field: number): Uint8Array | undefined {
    let [count, bytes] = [0, undefined as Uint8Array | undefined];
    this.#each(field, (reader, _, hasLength) => {
      bytes = count++ === 0 && hasLength ? reader.bytes() : undefined;
    });
    return bytes;
  }

  texts(field: number): string[] {
    return this.#delimited(field, (reader) => reader.string());
  }

  text(field: number): string {
    return this.texts(field).pop() ?? '';
  }

  integers(field: number): bigint[] {
    const values: bigint[] = [];
    this.eachNumber(field, (reader) => values.push(BigInt(reader.int64())));
    return values;
  }

  integer(field: number): number {
    return Number(this.integers(field).pop() ?? 0);
  }

  floats(field: number): number[] {
    const values: number[] = [];
    this.eachNumber(field, (reader) => values.push(reader.float()));
    return values;
  }
}
