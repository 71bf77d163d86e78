// d3-dsv parses cells and never fails. This adds line numbers, and stops an unclosed quote from consuming later rows.
import { dsvFormat } from 'd3-dsv';
import { addRow, type Block, badRow, emptyBlock } from '../table';
import { MAX_ROW } from './text';

const STRAY_QUOTE = badRow(
  'A quoted cell is not closed where it should be.',
  'Close it, and double any quote inside it.',
);

/** Where a record ends, after its line feed. A regular expression would run out of stack on a long one. */
function endOf(text: string, start: number, delimiter: string): number | 'stray' | 'open' {
  for (let at = start; ; ) {
    if (text[at] === '"') {
      // A doubled quote closes the cell and opens it again.
      while (text[at] === '"') {
        at = text.indexOf('"', at + 1) + 1;
        if (at === 0) return 'open';
      }
    } else {
      while (at < text.length && text[at] !== delimiter && text[at] !== '\n') at++;
    }
    const next = text[at++];
    if (next !== delimiter) return next === '\n' ? at : 'stray';
  }
}

/** Gives a function that splits whole lines into records. An unfinished record is buffered until the next call. */
export function recordSplitter(delimiter: string): (piece: string, isLast?: boolean) => Block<string[]> {
  const { parseRows } = dsvFormat(delimiter);
  let line = 1;
  let held = '';

  return (piece, isLast = false) => {
    const text = held + piece;
    held = '';
    if (!text.includes('"')) {
      const rows = parseRows(text);
      return { rows, lines: rows.map(() => line++), errors: new Map() };
    }
    const records = emptyBlock<string[]>();
    for (let start = 0; start < text.length; ) {
      const ending = endOf(text, start, delimiter);
      const found = typeof ending === 'number';
      if (ending === 'open' && !isLast && text.length - start < MAX_ROW) {
        held = text.slice(start);
        break;
      }
      const end = found ? ending : text.indexOf('\n', start) + 1;
      const record = text.slice(start, end);
      if (found) addRow(records, parseRows(record)[0] as string[], line);
      else addRow(records, record.slice(0, -1).split(delimiter), line, STRAY_QUOTE);
      for (let at = record.indexOf('\n'); at >= 0; at = record.indexOf('\n', at + 1)) line++;
      start = end;
    }
    return records;
  };
}
