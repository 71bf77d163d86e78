// d3-dsv parses, and takes anything. This finds each record's line, and keeps a stray quote from swallowing other rows.
import { dsvFormat } from 'd3-dsv';
import { type Block, badRow, type Fault } from '../table';
import { MAX_ROW } from './text';

export interface Records extends Block {
  rows: string[][];
  faults: Map<number, Fault>;
}

const STRAY_QUOTE = badRow(
  'A quoted cell is not closed where it should be.',
  'Close it, and double any quote inside it.',
);

/** Gives a function that takes whole lines, and holds back a record that goes on in the next piece. */
export function recordSplitter(delimiter: string): (piece: string, isLast?: boolean) => Records {
  const { parseRows } = dsvFormat(delimiter);
  const mark = `\\u${delimiter.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const opened = '"[^"]*(?:""[^"]*)*';
  const cell = `(?:${opened}"|(?!")[^${mark}\\n]*)`;
  const whole = new RegExp(`(?:${cell}${mark})*${cell}\\n`, 'y');
  const unfinished = new RegExp(`(?:${cell}${mark})*${opened}$`, 'y');
  const endOf = (pattern: RegExp, text: string, start: number): number => {
    pattern.lastIndex = start;
    return pattern.test(text) ? pattern.lastIndex : 0;
  };
  let line = 1;
  let held = '';

  return (piece, isLast = false) => {
    const text = held + piece;
    held = '';
    if (!text.includes('"')) {
      const rows = parseRows(text);
      return { rows, lines: rows.map(() => line++), faults: new Map() };
    }
    const records: Records = { rows: [], lines: [], faults: new Map() };
    for (let start = 0; start < text.length; ) {
      const found = endOf(whole, text, start);
      if (!found && !isLast && text.length - start < MAX_ROW && endOf(unfinished, text, start)) {
        held = text.slice(start);
        break;
      }
      const end = found || text.indexOf('\n', start) + 1;
      const record = text.slice(start, end);
      if (!found) records.faults.set(records.rows.length, STRAY_QUOTE);
      records.rows.push(found ? (parseRows(record)[0] as string[]) : record.slice(0, -1).split(delimiter));
      records.lines.push(line);
      for (let at = record.indexOf('\n'); at >= 0; at = record.indexOf('\n', at + 1)) line++;
      start = end;
    }
    return records;
  };
}
