import { describeTensor, findMismatch, isImage, isRecord, isTensor } from '@inferloom/core';
import { BOX } from '@inferloom/vision/boxes/box';
import type { Box } from '@inferloom/vision/pixels/image';
import stringWidth from 'string-width';
import { plural, printable } from './terminal';

export type Row = Map<string, string>;

const MOST_SHOWN = 6;
const OWN_COLUMNS = ['input', 'ms'];

export const isBox = (value: unknown): value is Box => !findMismatch(value, BOX, '');

/** One input's rows: a row for each item of the outputs that are lists of records, the rest on the first. */
export function rowsOf(input: string, outputs: Record<string, unknown>, ms: number): Row[] {
  const first: Row = new Map([
    ['input', input],
    ['ms', ms.toFixed(0)],
  ]);
  const rows = [first];
  const isAlone = Object.keys(outputs).length === 1;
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
        const isClear = isAlone && field !== name && !OWN_COLUMNS.includes(field);
        row.set(isClear ? field : `${name}.${field}`, summariseField(field, member));
      }
    }
  }
  return rows;
}

function hasFields(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && !ArrayBuffer.isView(value) && !isTensor(value) && !isImage(value);
}

/** A face's match and quality are put in a word or two, so that its row fits a terminal. */
function summariseField(field: string, value: unknown): string {
  if (field === 'match' && value === null) return 'unknown';
  if (field === 'quality' && isRecord(value) && Array.isArray(value.flags)) return value.flags.join(', ') || 'good';
  return summarise(value);
}

export function summarise(value: unknown): string {
  if (value === null) return 'skipped';
  if (typeof value === 'number') return Number.isInteger(value) ? String(value) : value.toFixed(3);
  if (typeof value !== 'object') return String(value);
  if (isImage(value)) return `image ${value.width}×${value.height}`;
  if (isTensor(value))
    return describeTensor(value) + (value.data.length <= MOST_SHOWN ? ` ${summarise(value.data)}` : '');
  if (isBox(value))
    return `${value.width.toFixed(0)}×${value.height.toFixed(0)} at ${value.x.toFixed(0)}, ${value.y.toFixed(0)}`;
  if (!Array.isArray(value) && !ArrayBuffer.isView(value)) {
    return Object.entries(value)
      .map(([key, member]) => `${key}: ${summarise(member)}`)
      .join(', ');
  }
  const list = value as unknown[];
  if (list.length === 0) return 'none';
  if (list.length <= MOST_SHOWN && typeof list[0] !== 'object') return Array.from(list, summarise).join(' ');
  return plural(list.length, typeof list[0] === 'number' ? 'number' : 'item');
}

export function formatTable(rows: Row[]): string {
  const columns = [...new Set(rows.flatMap((row) => [...row.keys()]))];
  const cells = [columns, ...rows.map((row) => columns.map((column) => row.get(column) ?? ''))].map((line) =>
    line.map((text) => printable(text).replaceAll('\n', ' ')),
  );
  const widths = columns.map((_, index) =>
    cells.reduce((widest, line) => Math.max(widest, stringWidth(line[index] as string)), 0),
  );
  cells.splice(
    1,
    0,
    widths.map((width) => '─'.repeat(width)),
  );
  const pad = (text: string, index: number): string => text + ' '.repeat((widths[index] as number) - stringWidth(text));
  return cells.map((line) => line.map(pad).join('  ').trimEnd()).join('\n');
}
