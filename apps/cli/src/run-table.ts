import { plural, type Row } from '@inferloom/command';
import { describeTensor, isImage, isRecord, isTensor } from '@inferloom/core';
import { PACKS } from './packs';

const MAX_SHOWN = 6;
const OWN_COLUMNS = ['input', 'ms'];

/** One input's rows. An output that is a list of records gets a row for each item; other outputs go on the first. */
export function rowsOf(input: string, outputs: Record<string, unknown>, ms: number): Row[] {
  const first: Row = new Map([
    ['input', input],
    ['ms', ms.toFixed(0)],
  ]);
  const rows = [first];
  const isOnlyOutput = Object.keys(outputs).length === 1;
  for (const [output, value] of Object.entries(outputs)) {
    const name = OWN_COLUMNS.includes(output) ? `outputs.${output}` : output;
    if (!Array.isArray(value) || value.length === 0 || !value.every(hasFields)) {
      first.set(name, summarise(value));
      continue;
    }
    for (const [index, item] of value.entries()) {
      const row = rows[index] ?? new Map();
      rows[index] = row.set(name, String(index + 1));
      for (const [field, member] of Object.entries(item)) {
        const isUnambiguous = isOnlyOutput && field !== name && !OWN_COLUMNS.includes(field);
        row.set(isUnambiguous ? field : `${name}.${field}`, summarise(member, field));
      }
    }
  }
  return rows;
}

function hasFields(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && !ArrayBuffer.isView(value) && !isTensor(value) && !isImage(value);
}

/** A value in a few words, so that its row fits a terminal. */
function summarise(value: unknown, field?: string): string {
  for (const pack of PACKS) {
    const summary = pack.summarise?.(value, field);
    if (summary !== undefined) return summary;
  }
  if (value === null) return 'skipped';
  if (typeof value === 'number') return Number.isInteger(value) ? String(value) : value.toFixed(3);
  if (typeof value !== 'object') return String(value);
  if (isImage(value)) return `image ${value.width}×${value.height}`;
  if (isTensor(value))
    return describeTensor(value) + (value.data.length <= MAX_SHOWN ? ` ${summarise(value.data)}` : '');
  if (!Array.isArray(value) && !ArrayBuffer.isView(value)) {
    return Object.entries(value)
      .map(([key, member]) => `${key}: ${summarise(member)}`)
      .join(', ');
  }
  const list = value as unknown[];
  if (list.length === 0) return 'none';
  if (list.length <= MAX_SHOWN && typeof list[0] !== 'object')
    return Array.from(list, (item) => summarise(item)).join(' ');
  return plural(list.length, typeof list[0] === 'number' ? 'number' : 'item');
}
