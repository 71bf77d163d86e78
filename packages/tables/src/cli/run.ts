import { pathToFileURL } from 'node:url';
import { plural, printError, printNotices, type RunRequest, readFixedInputs, startWithFlags } from '@inferloom/command';
import { failure, fieldsOf, InferloomError, locate, quoted } from '@inferloom/core';
import { fullAddress } from '@inferloom/store/node/files';
import { type Binder, bindTable } from './bind';
import { type ColumnOptions, requireColumn } from './choose-columns';
import { formatOf, type TableFlags } from './flags';
import { withTable } from './read/open';
import { openScorer, type Results, type Scorer, scoreBatch } from './scorer';
import { messageOf, type Table } from './table';
import { csvWriter } from './write/csv';
import { openDestination } from './write/destination';
import { jsonLinesWriter, reportWriter } from './write/json';
import type { ScoredBlock, Writer } from './write/writer';

type Flags = RunRequest<TableFlags>['flags'];

/** Later errors appear only in the results. */
const MAX_ERRORS_SHOWN = 10;

export async function runTables(request: RunRequest<TableFlags>): Promise<void> {
  const { pipeline, paths, flags, formatOptions, shell } = request;
  checkFlags(paths, flags);
  const destination = await openDestination(flags.output, [...paths, pipeline]);
  const target = flags.option ? await shell.configOf(pipeline, { option: flags.option }) : pipeline;
  const scorer = await startWithFlags(flags, (options) => openScorer(target, { ...options, ...formatOptions }, shell));
  try {
    const columnOptions = columnOptionsOf(flags, scorer);
    const writer = writerFor(flags, columnOptions.keep, scorer);
    const inputs = fieldsOf(scorer.inputs);
    const expected = {
      names: [
        ...inputs.map(({ name }) => scorer.titles[name] ?? name),
        ...columnOptions.keep,
        ...Object.values(columnOptions.columns).flat(),
      ],
      optional: inputs.flatMap(({ name, optional }) => (optional ? name : [])),
    };
    let [total, failed] = [0, 0];
    const write = async (block: ScoredBlock): Promise<void> => {
      total += block.lines.length;
      for (const [row, error] of [...block.errors].sort(([a], [b]) => a - b)) {
        if (++failed <= MAX_ERRORS_SHOWN && !flags.json)
          printError(error.code, messageOf(error), `${block.input}:${block.lines[row]}`);
      }
      await destination.write(writer.format(block));
    };
    for (const path of paths) {
      await withTable(path, flags, expected, (table) =>
        scoreTable(table, path, scorer, columnOptions, flags, write),
      ).catch((thrown) => {
        throw thrown instanceof InferloomError
          ? locate(thrown, { file: path === '-' ? 'stdin' : path }, thrown.code, '')
          : thrown;
      });
    }
    await destination.write(writer.end());
    if (failed > 0) process.exitCode = 1;
    const allFailed = failed > 0 && failed === total && flags.output !== undefined;
    if (!allFailed) await destination.commit();
    if (failed > 0 && !flags.json)
      console.error(`${failed} of ${plural(total, 'row')} failed${allFailed ? ', so no file is written' : ''}.`);
  } finally {
    await scorer.dispose();
  }
}

/** Reads and writes while the worker scores, with a bounded number of batches in flight. */
async function scoreTable(
  table: Table,
  input: string,
  scorer: Scorer,
  columnOptions: ColumnOptions,
  flags: Flags,
  write: (block: ScoredBlock) => Promise<void>,
): Promise<void> {
  if (table.columns.length === 0)
    throw failure('invalid-input', 'The table is empty.', 'Check that it was copied whole.');
  printNotices(table.notices.map((notice) => `${input}: ${notice}`));
  // Image paths are relative to the file that names them, as a config's paths are.
  const base = pathToFileURL(input).href;
  const cellOptions = {
    decimal: table.decimal,
    missing: flags.missing ?? scorer.missing,
    missingOption: '--missing',
    locate: (path: string) => fullAddress(path, base),
  };
  const keptPlaces = columnOptions.keep.map((name) => requireColumn(table, name));
  const fixed = readFixedInputs(scorer.inputs, flags.input);
  const bind = (): Binder => {
    const made = bindTable(table, scorer, columnOptions, cellOptions, fixed);
    for (const { name, order } of made.choices)
      if (order && !columnOptions.earlierOrder?.has(name)) columnOptions.earlierOrder?.set(name, order);
    // A model cannot detect features in the wrong order, so the guess is shown to the user.
    for (const { columns, isGuess } of table.rowShape ? [] : made.choices) {
      const names = quoted(columns.map((place) => table.columns[place] as string));
      if (isGuess && columns.length > 1)
        printNotices([`${input}: The features are ${names}, in that order. Set them with --columns.`]);
    }
    table.readAsFloats?.(new Set(made.floatPlaces.filter((place) => !keptPlaces.includes(place))));
    return made;
  };
  // A separate function, so that the rows are not alive during the wait. The garbage collector would copy every cell.
  const finish = async (scoring: Promise<Results>, lines: number[], kept: unknown[][]): Promise<ScoredBlock> => {
    const start = performance.now();
    // Not spread, which gives objects of varying shapes, and V8 then compiles the writer again and again.
    const { errors, columns, places } = await scoring;
    return {
      errors,
      columns,
      places,
      input,
      lines,
      kept,
      ms: Number(((performance.now() - start) / lines.length).toPrecision(2)),
    };
  };
  let binder: Binder | undefined;
  let written = Promise.resolve();
  const inFlight: Promise<void>[] = [];
  for await (const block of table.blocks) {
    for (let from = 0; from < block.rows.length; ) {
      binder ??= bind();
      const to = from + (flags.batch ?? binder.batchRows(block.rows, from));
      const [rows, lines] = [block.rows.slice(from, to), block.lines.slice(from, to)];
      const errors = new Map(
        [...block.errors].flatMap(([row, error]) => (row >= from && row < to ? [[row - from, error] as const] : [])),
      );
      const kept = keptPlaces.map((place) => rows.map((row) => row[place]));
      const scored = finish(scoreBatch(scorer, binder, rows, errors, block.numbers), lines, kept);
      written = Promise.all([scored, written]).then(([results]) => write(results));
      // It is awaited below, but may fail while the next rows are being read.
      written.catch(() => {});
      if (inFlight.push(written) > (flags.jobs ?? 1)) await inFlight.shift();
      from = to;
    }
  }
  await written;
}

function checkFlags(paths: string[], flags: Flags): void {
  const stray = ['draw', 'blur', 'videos', 'gallery', 'trace'].find((name) => name in flags);
  if (stray) throw failure('invalid-options', `--${stray} is not for tables.`, 'Name the pictures or their folder.');
  const others = flags.from ? [] : paths.filter((path) => path !== '-' && !formatOf(path));
  if (others.length > 0)
    throw failure('invalid-options', `Tables are mixed with other inputs: ${quoted(others)}.`, 'Run them apart.');
  if (flags.output && !flags.to && /\.(npy|xlsx?|parquet)$/i.test(flags.output)) {
    throw failure(
      'invalid-options',
      `Results cannot be written as ${flags.output}.`,
      'Name a .csv, .tsv or .jsonl file.',
    );
  }
}

function columnOptionsOf({ columns = [], keep = [] }: Flags, { titles, namesColumns }: Scorer): ColumnOptions {
  const list = (text: string): string[] => text.split(',').map((name) => name.trim());
  const columnOptions: ColumnOptions = {
    columns: Object.create(null),
    keep: keep.flatMap(list),
    titles,
    namesColumns,
    earlierOrder: new Map(),
  };
  for (const text of columns) {
    const [, input = '', names = ''] = /^(?:([^=,]*)=)?(.*)$/s.exec(text) ?? [];
    columnOptions.columns[input] = [...(columnOptions.columns[input] ?? []), ...list(names)];
  }
  return columnOptions;
}

function writerFor({ json, to, output = '' }: Flags, keep: string[], { outputs }: Scorer): Writer {
  if (json) return reportWriter(keep, outputs);
  if (to ? to === 'jsonl' : /\.(jsonl?|ndjson)$/i.test(output)) return jsonLinesWriter(keep, outputs);
  return csvWriter(keep, outputs, /\.tsv$/i.test(output) ? '\t' : ',');
}
