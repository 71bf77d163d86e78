import { type DescField, type DescMessage, fromBinary, type MessageShape, ScalarType } from '@bufbuild/protobuf';
import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';
import { InferloomError, reasonOf } from '@inferloom/core/errors';
import { overLimit } from '@inferloom/runtime/hosting/limits';
import type { Limits } from '../limits';
import { badRequest } from '../status';

/** How many numbers take the memory of one parsed message, or of one string. */
const [MESSAGE_VALUES, STRING_VALUES] = [64, 8];

const FIXED: Partial<Record<ScalarType, WireType>> = {
  [ScalarType.FLOAT]: WireType.Bit32,
  [ScalarType.FIXED32]: WireType.Bit32,
  [ScalarType.SFIXED32]: WireType.Bit32,
  [ScalarType.DOUBLE]: WireType.Bit64,
  [ScalarType.FIXED64]: WireType.Bit64,
  [ScalarType.SFIXED64]: WireType.Bit64,
  [ScalarType.STRING]: WireType.LengthDelimited,
  [ScalarType.BYTES]: WireType.LengthDelimited,
};

type Expected = Pick<DescField, 'number' | 'scalar' | 'message'> & Partial<Pick<DescField, 'fieldKind'>>;

/** A map is a list of messages, each of a key and a value. */
function membersOf(field: Expected): readonly Expected[] | undefined {
  if (field.fieldKind !== 'map') return field.message?.fields;
  const { mapKey, scalar, message } = field as DescField & { fieldKind: 'map' };
  return [
    { number: 1, scalar: mapKey, message: undefined },
    { number: 2, scalar, message },
  ];
}

function countPacked(bytes: Uint8Array, wireType: WireType): number {
  if (wireType !== WireType.Varint) return bytes.length / (wireType === WireType.Bit32 ? 4 : 8);
  let count = 0;
  for (let i = 0; i < bytes.length; i++) if ((bytes[i] as number) < 0x80) count++;
  return count;
}

/** Two bytes of protobuf can become an object of hundreds. So, like JSON, it is measured before it is parsed. */
export function parseMessage<T extends DescMessage>(message: Uint8Array, schema: T, limits: Limits): MessageShape<T> {
  const { maxNesting, maxValues } = limits;
  let values = 0;
  function visit(bytes: Uint8Array, fields: readonly Expected[], depth: number): void {
    if (depth > maxNesting) throw overLimit(`The message is nested over ${maxNesting} deep.`, '--max-nesting');
    const reader = new BinaryReader(bytes);
    while (reader.pos < reader.len) {
      const [number, wireType] = reader.tag();
      const field = fields.find((each) => each.number === number);
      const members = field && membersOf(field);
      const own = members ? WireType.LengthDelimited : (FIXED[field?.scalar as ScalarType] ?? WireType.Varint);
      if (wireType === WireType.StartGroup) throw new Error(`field ${number} is a group`);
      if (!field || (wireType === own && own !== WireType.LengthDelimited)) {
        values += 1;
        reader.skip(wireType);
      } else if (wireType === own) {
        values += members ? MESSAGE_VALUES : STRING_VALUES;
        const content = reader.bytes();
        if (members) visit(content, members, depth + 1);
      } else if (wireType === WireType.LengthDelimited && field.fieldKind === 'list') {
        values += 1 + countPacked(reader.bytes(), own);
      } else {
        // The parser would go by the declared type, and so read something other than was measured.
        throw new Error(`field ${number} has the wrong type`);
      }
      if (values > maxValues)
        throw overLimit(`The message has over ${maxValues} values.`, '--max-values, or use raw contents');
    }
  }
  try {
    visit(message, schema.fields, 1);
    return fromBinary(schema, message, { readUnknownFields: false });
  } catch (thrown) {
    if (thrown instanceof InferloomError) throw thrown;
    throw badRequest(`The message is not valid: ${reasonOf(thrown)}`, "Check the client's stubs.", thrown);
  }
}
