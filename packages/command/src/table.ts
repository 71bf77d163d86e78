import stringWidth from 'string-width';
import { printable } from './terminal';

/** Cells by the name of their column. */
export type Row = Map<string, string>;

function widthsOf(lines: string[][]): number[] {
  const widest = (column: number): number =>
    lines.reduce((most, line) => Math.max(most, stringWidth(line[column] ?? '')), 0);
  return lines[0]?.map((_, column) => widest(column)) ?? [];
}

/** Pads each cell to the width of its column. */
export function alignColumns(lines: string[][], widths = widthsOf(lines)): string[] {
  const pad = (cell: string, column: number): string => cell + ' '.repeat((widths[column] ?? 0) - stringWidth(cell));
  return lines.map((line) => line.map(pad).join('  ').trimEnd());
}

/** A table with a header. Its columns are in the order in which the rows first name them. */
export function formatTable(rows: Row[]): string {
  const columns = [...new Set(rows.flatMap((row) => [...row.keys()]))];
  const lines = [columns, ...rows.map((row) => columns.map((column) => row.get(column) ?? ''))].map((line) =>
    line.map((text) => printable(text).replaceAll('\n', ' ')),
  );
  const widths = widthsOf(lines);
  const rule = widths.map((width) => '─'.repeat(width));
  return alignColumns(lines.toSpliced(1, 0, rule), widths).join('\n');
}
