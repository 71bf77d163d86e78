import { defineStep, describeValue, failure, isRecord, options, reasonOf, withDefault } from '@inferloom/core';
import { textsOf } from '@inferloom/tensors/texts';
import * as z from 'zod/mini';

export const parse = defineStep({
  name: 'table.parse',
  description: 'Reads JSON text as rows. A text, or each of a list, is an object, an array of objects or JSON Lines.',
  options: options({ skipInvalid: withDefault('Leaves out a text that is none of those.', z.boolean(), false) }),
  inputs: { text: 'json' },
  outputs: { rows: 'json[]' },
  run: ({ text }, { options: { skipInvalid } }) => ({
    rows: textsOf(text, 'text').flatMap((each, index) => {
      try {
        return rowsIn(each.trim());
      } catch (thrown) {
        if (skipInvalid) return [];
        const reason = `Text ${index + 1} is not rows of JSON: ${reasonOf(thrown)}`;
        throw failure('invalid-input', reason, 'Give an object, an array of objects, or one object a line.');
      }
    }),
  }),
});

function rowsIn(text: string): unknown[] {
  // Within one JSON value, a comma would come between two objects.
  const values = text === '' ? [] : text.split(/(?<=\})[ \t]*[\r\n]\s*(?=\{)/);
  const rows: unknown[] = values.flatMap((value) => JSON.parse(value));
  const bad = rows.findIndex((row) => !isRecord(row));
  if (bad >= 0) throw new Error(`row ${bad + 1} is ${describeValue(rows[bad])}`);
  return rows;
}
