// Changes one field of a message and mends the lengths around it, so that the damage gets past the decoder.
import { BinaryReader, BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { type Dice, ODD_NUMBERS } from '../dice';
import { damageBytes } from './bytes';

const isText = (bytes: Uint8Array) => bytes.every((byte) => byte >= 32 && byte < 127);

/** With no schema: whatever parses as a message is taken for one. */
function parse(bytes: Uint8Array) {
  const [reader, fields] = [new BinaryReader(bytes), []];
  try {
    while (reader.pos < reader.len) {
      const [number, type] = reader.tag();
      if (type === WireType.StartGroup) return undefined;
      const content = type === WireType.LengthDelimited ? reader.bytes() : reader.skip(type);
      const members = type === WireType.LengthDelimited && !isText(content) ? parse(content) : undefined;
      fields.push({ number, type, content, members, copies: 1 });
    }
    return fields;
  } catch {
    return undefined;
  }
}

function write(fields, writer = new BinaryWriter()) {
  for (const { number, type, content, members, copies } of fields) {
    for (let copy = 0; copy < copies; copy++) {
      writer.tag(number, type);
      if (members) write(members, writer.fork()).join();
      else if (type === WireType.LengthDelimited) writer.bytes(content);
      else writer.raw(content);
    }
  }
  return writer;
}

const flattened = (fields) => fields.flatMap((field) => [field, ...flattened(field.members ?? [])]);

export function damageProtobuf(bytes: Uint8Array, dice: Dice): Uint8Array {
  const { chance, pick } = dice;
  const message = parse(bytes) ?? [];
  const all = flattened(message);
  const kindOf = ({ type, members, content }) => (members ? 'message' : type === 2 && isText(content) ? 'text' : type);
  const kind = pick([WireType.Varint, WireType.Varint, WireType.LengthDelimited, 'text', 'message']);
  const alike = all.filter((each) => kindOf(each) === kind);
  const field = pick(alike);
  if (!field) return damageBytes(bytes, dice);
  const varint = new BinaryWriter().int64(pick(ODD_NUMBERS)).finish();
  if (kind === 'message' || chance(0.1)) field.copies = pick([0, 0, 2]);
  // Another name of the file's makes a cycle, or another operator.
  else if (kind === 'text') field.content = pick(alike.filter(({ number }) => number === field.number)).content;
  else if (kind === WireType.Varint) field.content = varint;
  else if (chance(0.5)) field.content = damageBytes(field.content, dice);
  else field.content = Buffer.concat([field.content.subarray(0, -1), varint]);
  return write(message).finish();
}
