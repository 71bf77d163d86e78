// Protobuf's encoding as a list of chunks, so that weights are copied once, at the end, however deep they lie.
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';

export type Chunks = Uint8Array[];

const encoder = new TextEncoder();
const lengthOf = (chunks: Chunks): number => chunks.reduce((sum, { length }) => sum + length, 0);

/** A field that holds a message, or bytes. */
export function nested(field: number, ...parts: Chunks[]): Chunks {
  const chunks = parts.flat();
  return [new BinaryWriter().tag(field, WireType.LengthDelimited).uint32(lengthOf(chunks)).finish(), ...chunks];
}

function repeated<Value>(wireType: WireType, write: (writer: BinaryWriter, value: Value) => void) {
  return (field: number, values: Value[]): Chunks => {
    const writer = new BinaryWriter();
    for (const value of values) write(writer.tag(field, wireType), value);
    return [writer.finish()];
  };
}

export const integers = repeated<number | bigint>(WireType.Varint, (writer, value) => writer.int64(BigInt(value)));
export const floats = repeated<number>(WireType.Bit32, (writer, value) => writer.float(Math.fround(value)));
export const texts = repeated<string>(WireType.LengthDelimited, (writer, value) => writer.bytes(encoder.encode(value)));

export function join(chunks: Chunks): Uint8Array {
  const whole = new Uint8Array(lengthOf(chunks));
  let offset = 0;
  for (const chunk of chunks) {
    whole.set(chunk, offset);
    offset += chunk.length;
  }
  return whole;
}
