// Protobuf's encoding as a list of chunks, so that weights are copied once, at the end, however deep they lie.
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';

export type Chunks = Uint8Array[];

/** Shared, since making one costs more than writing most fields. */
let writer = new BinaryWriter();

function chunkOf(write: () => void): Uint8Array {
  try {
    write();
    return writer.finish();
  } catch (thrown) {
    writer = new BinaryWriter();
    throw thrown;
  }
}

const lengthOf = (chunks: Chunks): number => chunks.reduce((sum, { length }) => sum + length, 0);

/** A field that holds a message, or bytes. */
export function nested(field: number, ...parts: Chunks[]): Chunks {
  const chunks = ([] as Chunks).concat(...parts);
  return [chunkOf(() => writer.tag(field, WireType.LengthDelimited).uint32(lengthOf(chunks))), ...chunks];
}

function repeated<Value>(wireType: WireType, write: (tagged: BinaryWriter, value: Value) => void) {
  return (field: number, values: Value[]): Chunks => [
    chunkOf(() => {
      for (const value of values) write(writer.tag(field, wireType), value);
    }),
  ];
}

export const integers = repeated<number | bigint>(WireType.Varint, (tagged, value) => tagged.int64(BigInt(value)));
export const floats = repeated<number>(WireType.Bit32, (tagged, value) => tagged.float(Math.fround(value)));
export const texts = repeated<string>(WireType.LengthDelimited, (tagged, value) => tagged.string(value));

export function join(chunks: Chunks): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(lengthOf(chunks));
  let offset = 0;
  for (const chunk of chunks) {
    whole.set(chunk, offset);
    offset += chunk.length;
  }
  return whole;
}
