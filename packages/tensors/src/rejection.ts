import { failure, type Tensor } from '@inferloom/core';

/** The output in which a model says why it rejects a row, as a PMML model does. */
export const REJECTION = '_error';

export function refuseRejected(reasons: Tensor | undefined): void {
  const texts = reasons?.type === 'string' ? (reasons.data as string[]) : [];
  const row = texts.findIndex(Boolean);
  // A single row may be part of a table, and only the caller knows its number.
  const place = texts.length > 1 ? `Row ${row + 1}: ` : '';
  if (row >= 0) throw failure('invalid-input', `${place}${texts[row]}`, 'Correct that row.');
}
