import { plural } from '@inferloom/command/terminal';
import { isEmpty } from '../cells';
import type { TableFlags } from '../flags';
import {
  addRow,
  type Block,
  badRow,
  emptyBlock,
  numberedColumns,
  type RowError,
  SAMPLE_ROWS,
  type Table,
} from '../table';
import { findDecimal, findDelimiter, isBlank, isHeader, isTitle, usualWidth } from './csv-layout';
import { recordSplitter } from './csv-records';
import type { FloatColumns } from './csv-scan';
import { readHead } from './text';

const MAX_TITLES = 20;

/** `names` are the columns that the pipeline or the flags ask for. */
export async function openCsv(pieces: AsyncGenerator<string>, flags: TableFlags, names: string[]): Promise<Table> {
  const head = await readHead(pieces, SAMPLE_ROWS);
  const delimiter = flags.delimiter ?? findDelimiter(head);
  const split = recordSplitter(delimiter);
  const first = split(head);
  const filled = first.rows.filter((row) => !isBlank(row)).slice(0, SAMPLE_ROWS);
  const lineOf = (row: string[] | undefined): number => first.lines[first.rows.indexOf(row as string[])] ?? 1;
  const usual = usualWidth(filled).width;
  const isTitleAt = (row: string[], index: number): boolean => {
    const next = filled.slice(index + 1).find(({ length }) => length === usual);
    return flags.header !== false && index < MAX_TITLES && isTitle(row, usual, next);
  };
  const titles = Math.max(
    0,
    filled.findIndex((row, index) => !isTitleAt(row, index)),
  );
  const top = filled.slice(titles);
  const hasHeader = flags.header ?? isHeader(top, names);
  const header = hasHeader === false ? undefined : top[0];
  const notices = [
    titles > 0 &&
      !/^sep=/i.test(filled[0]?.[0] ?? '') &&
      `The lines above line ${lineOf(top[0])} are taken as a title.`,
    hasHeader === undefined && `Line ${lineOf(header)} is taken as the header. If it is data, add --no-header.`,
    hasHeader === false && flags.header === undefined && 'It has no header, so its columns are named 1, 2, 3…',
  ].filter((notice) => notice !== false);
  const columns = header?.map((name) => name.trim()) ?? numberedColumns(usual);
  while (columns.length > 1 && columns.at(-1) === '' && top.every((row) => isEmpty(row[columns.length - 1])))
    columns.pop();
  const sample = top.slice(header ? 1 : 0);
  const isSpaced = columns.length > 1 && top.every((row) => row.slice(1).every((cell) => /^( |$)/.test(cell)));
  const firstLine = lineOf(top[0]) + (header ? 1 : 0);

  function checkWidth(row: unknown[]): RowError | undefined {
    if (row.length === columns.length || (row.length > columns.length && isBlank(row.slice(columns.length)))) return;
    const reason = `The row has ${plural(row.length, 'cell')}, and the table ${plural(columns.length, 'column')}.`;
    return badRow(reason, `Correct it, and put quotes round a cell that holds ${JSON.stringify(delimiter)}.`);
  }
  function tidy({ rows, lines, errors, numbers }: Block): Block {
    const block = emptyBlock();
    block.numbers = numbers;
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index] as unknown[];
      if ((lines[index] as number) < firstLine || isBlank(row)) continue;
      const cells = isSpaced ? row.map((cell) => (typeof cell === 'string' ? cell.replace(/^ /, '') : cell)) : row;
      addRow(block, cells, lines[index] as number, errors.get(index) ?? checkWidth(row));
    }
    return block;
  }
  let floats: FloatColumns | undefined;
  async function* blocks(): AsyncGenerator<Block> {
    yield tidy(first);
    for await (const piece of pieces) yield tidy(split(piece, false, floats));
    yield tidy(split('', true));
  }
  const decimal = flags.decimal ?? findDecimal(sample);
  const readAsFloats = (places: Set<number>): void => {
    floats = { isFloat: Uint8Array.from(columns, (_, place) => Number(places.has(place))), decimal };
  };
  return { columns, isNumbered: !header, sample, decimal, notices, readAsFloats, blocks: blocks() };
}
