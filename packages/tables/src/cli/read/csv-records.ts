// d3-dsv parses cells and never fails. This adds line numbers, and stops an unclosed quote from consuming later rows.
import { dsvFormat } from 'd3-dsv';
import { addRow, type Block, badRow, emptyBlock } from '../table';
import { type FloatColumns, scanRecords, startScan } from './csv-scan';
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

interface Splitter {
  (piece: string, isLast?: boolean): Block<string[]>;
  (piece: string, isLast: boolean, floats: FloatColumns | undefined): Block;
}

/** Gives a function that splits whole lines into records. An unfinished record is buffered until the next call. */
export function recordSplitter(delimiter: string): Splitter {
  // d3-dsv parses by the first character, and puts the whole string in a regular expression's class, where a lone `-` throws.
  const { parseRows } = dsvFormat(delimiter + delimiter);
  let line = 1;
  let held = '';

  return (piece: string, isLast = false, floats?: FloatColumns) => {
    const text = held + piece;
    held = '';
    if (!floats && !text.includes('"')) {
      const rows = parseRows(text);
      return { rows, lines: rows.map(() => line++), errors: new Map(), numbers: undefined };
    }
    const records = emptyBlock<string[]>();
    const scan = floats && startScan(text, floats);
    for (let start = 0; start < text.length; ) {
      if (scan) {
        const before = records.rows.length;
        start = scanRecords(scan, start, line, delimiter, records);
        line += records.rows.length - before;
        if (start === text.length) break;
      }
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
    if (scan) records.numbers = scan.numbers.slice(0, scan.found);
    return records;
  };
}
