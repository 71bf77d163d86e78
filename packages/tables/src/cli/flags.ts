import { extname } from 'node:path';
import { collect, wholeNumber } from '@inferloom/command/flags';
import { failure } from '@inferloom/core/errors';
import { type Command, InvalidArgumentError, Option } from 'commander';

export type TableFormat = 'csv' | 'jsonl' | 'npy';

export interface TableFlags {
  from?: TableFormat;
  to?: 'csv' | 'jsonl';
  output?: string;
  columns?: string[];
  keep?: string[];
  missing?: number;
  batch?: number;
  header?: boolean;
  delimiter?: string;
  decimal?: '.' | ',';
  encoding?: string;
}

const FORMATS = new Map(
  Object.entries<TableFormat>({ '.csv': 'csv', '.tsv': 'csv', '.jsonl': 'jsonl', '.ndjson': 'jsonl', '.npy': 'npy' }),
);
const FLAGS: (keyof TableFlags)[] = [
  'to',
  'output',
  'columns',
  'keep',
  'missing',
  'batch',
  'header',
  'delimiter',
  'decimal',
  'encoding',
];

export const formatOf = (path: string): TableFormat | undefined => FORMATS.get(extname(path).toLowerCase());

export function areTables(paths: string[], flags: TableFlags): boolean {
  if (flags.from || paths.some((path) => path === '-' || formatOf(path))) return true;
  const stray = FLAGS.find((name) => flags[name] !== undefined);
  if (!stray) return false;
  throw failure(
    'invalid-options',
    `--${stray} is for tables.`,
    'Name a .csv, .tsv, .jsonl or .npy file, or give --from.',
  );
}

function delimiter(text: string): string {
  if (['tab', '\\t'].includes(text)) return '\t';
  if (/^[^"\r\n]$/.test(text)) return text;
  throw new InvalidArgumentError('Write one character, or "tab".');
}

function numberOrNaN(text: string): number {
  if (/^nan$/i.test(text) || (text.trim() !== '' && !Number.isNaN(Number(text)))) return Number(text);
  throw new InvalidArgumentError('Write a number, or NaN.');
}

export const formatFlag = (): Option =>
  new Option('--from <FORMAT>', "the table's format, if its name does not tell").choices(['csv', 'jsonl', 'npy']);

export function addTableFlags(command: Command): void {
  command
    .optionsGroup('Tables:')
    .option('-o, --output <FILE>', 'write the results there, in place of stdout')
    .addOption(formatFlag())
    .addOption(
      new Option('--to <FORMAT>', 'the format of the results (default: by the name of --output, or csv)')
        .choices(['csv', 'jsonl'])
        .conflicts('json'),
    )
    .option('--columns <[INPUT=]A,B…>', 'the columns that fill an input, in order (repeatable)', collect)
    .option('--keep <A,B…>', 'columns to copy to the results, such as an id (repeatable)', collect)
    .option(
      '--missing <NUMBER>',
      'what an empty cell stands for where a number is needed, such as NaN or 0',
      numberOrNaN,
    )
    .option('--batch <N>', 'the most rows in a batch', wholeNumber);
  addReadingFlags(command);
}

export const addReadingFlags = (command: Command): Command =>
  command
    .option('--header', 'the first row names the columns')
    .option('--no-header', 'the first row is data, and the columns are named 1, 2, 3…')
    .option('--delimiter <CHARACTER>', 'what parts the cells, or "tab"', delimiter)
    .addOption(new Option('--decimal <MARK>', 'the decimal mark').choices(['.', ',']))
    .option('--encoding <NAME>', 'such as windows-1252 (default: UTF-8, or what a byte order mark says)');
