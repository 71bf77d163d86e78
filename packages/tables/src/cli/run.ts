import { pathToFileURL } from 'node:url';
import { failure, fieldsOf, InferloomError, locate, quoted } from '@inferloom/core';
import { fullAddress } from '@inferloom/store/node/files';
import { type BatchFlags, pipelineOptions } from '../../../../apps/cli/src/batch';
import { readFixedInputs } from '../../../../apps/cli/src/inputs';
import { DownloadBar } from '../../../../apps/cli/src/progress';
import { type OvmsFlags, printNotices } from '../../../../apps/cli/src/target';
import { plural, printable } from '../../../../apps/cli/src/terminal';
import { type Binder, bindTable } from './bind';
import { requireColumn, type Wishes } from './choose-columns';
import { formatOf, type TableFlags } from './flags';
import { withTable } from './read/open';
import { messageOf, openScorer, type Results, type Scorer, scoreBatch, shownOutputs } from './scorer';
import type { Table } from './table';
import { csvWriter } from './write/csv';
import { openDestination } from './write/destination';
import { jsonLinesWriter, reportWriter } from './write/json';
import type { ScoredBlock, Writer } from './write/writer';

interface Flags extends BatchFlags, OvmsFlags, TableFlags {
  input?: Record<string, string>;
  draw?: string;
  gallery?: string;
}

/** The rest are in the results alone. */
const MOST_ERRORS_SHOWN = 10;

export async function runTables(target: string, paths: string[], flags: Flags): Promise<void> {
  checkFlags(paths, flags);
  const destination = await openDestination(flags.output, [...paths, target]);
  const downloads = new DownloadBar();
  const { pipeline, abortOnZeroShards } = flags;
  const scorer = await openScorer(target, pipelineOptions(flags, downloads, { pipeline, abortOnZeroShards })).finally(
    downloads.stop,
  );
  try {
    printNotices(scorer.notices);
    const wishes = readWishes(flags, scorer);
    const writer = writerFor(flags, wishes.keep, scorer);
    const inputs = fieldsOf(scorer.inputs);
    const expected = {
      names: [
        ...inputs.map(({ name }) => scorer.titles[name] ?? name),
        ...wishes.keep,
        ...Object.values(wishes.columns).flat(),
      ],
      optional: inputs.flatMap(({ name, optional }) => (optional ? name : [])),
    };
    let [total, failed] = [0, 0];
    const write = async (block: ScoredBlock): Promise<void> => {
      total += block.lines.length;
      for (const [row, fault] of [...block.faults].sort(([a], [b]) => a - b)) {
        if (++failed <= MOST_ERRORS_SHOWN && !flags.json)
          console.error(printable(`${block.input}:${block.lines[row]}: error (${fault.code}): ${messageOf(fault)}`));
      }
      await destination.write(writer.format(block));
    };
    for (const path of paths) {
      await withTable(path, flags, expected, (table) => scoreTable(table, path, scorer, wishes, flags, write)).catch(
        (thrown) => {
          throw thrown instanceof InferloomError
            ? locate(thrown, { file: path === '-' ? 'stdin' : path }, thrown.code, '')
            : thrown;
        },
      );
    }
    await destination.write(writer.end());
    if (failed > 0) process.exitCode = 1;
    const isLost = failed > 0 && failed === total && flags.output !== undefined;
    if (!isLost) await destination.keep();
    if (failed > 0 && !flags.json)
      console.error(`${failed} of ${plural(total, 'row')} failed${isLost ? ', so no file is written' : ''}.`);
  } finally {
    await scorer.dispose();
  }
}

/** Reads and writes while the worker scores, with a bounded number of batches in hand. */
async function scoreTable(
  table: Table,
  input: string,
  scorer: Scorer,
  wishes: Wishes,
  flags: Flags,
  write: (block: ScoredBlock) => Promise<void>,
): Promise<void> {
  if (table.columns.length === 0)
    throw failure('invalid-input', 'The table is empty.', 'Check that it was copied whole.');
  printNotices(table.notices.map((notice) => `${input}: ${notice}`));
  // Like a config's paths, those of pictures start from the file that names them.
  const base = pathToFileURL(input).href;
  const reading = {
    decimal: table.decimal,
    missing: flags.missing ?? scorer.missing,
    missingOption: '--missing',
    locate: (path: string) => fullAddress(path, base),
  };
  const keptPlaces = wishes.keep.map((name) => requireColumn(table, name));
  const fixed = readFixedInputs(scorer.inputs, flags.input);
  const bind = (): Binder => {
    const made = bindTable(table, scorer, wishes, reading, fixed);
    for (const { name, order } of made.choices)
      if (order && !wishes.settled?.has(name)) wishes.settled?.set(name, order);
    // A model cannot tell that its features are in the wrong order, and the user can.
    for (const { columns, isGuess } of table.rowShape ? [] : made.choices) {
      const names = quoted(columns.map((place) => table.columns[place] as string));
      if (isGuess && columns.length > 1)
        printNotices([`${input}: The features are ${names}, in that order. Set them with --columns.`]);
    }
    return made;
  };
  // The rows are let go before the wait, since the collector would otherwise copy every cell.
  const finish = async (scoring: Promise<Results>, lines: number[], kept: unknown[][]): Promise<ScoredBlock> => {
    const start = performance.now();
    const results = await scoring;
    return { ...results, input, lines, kept, ms: Number(((performance.now() - start) / lines.length).toPrecision(2)) };
  };
  let binder: Binder | undefined;
  let written = Promise.resolve();
  const inHand: Promise<void>[] = [];
  for await (const block of table.blocks) {
    for (let from = 0; from < block.rows.length; ) {
      binder ??= bind();
      const to = from + (flags.batch ?? binder.batchRows(block.rows, from));
      const [rows, lines] = [block.rows.slice(from, to), block.lines.slice(from, to)];
      const faults = new Map(
        [...(block.faults ?? [])].flatMap(([row, fault]) =>
          row >= from && row < to ? [[row - from, fault] as const] : [],
        ),
      );
      const kept = keptPlaces.map((place) => rows.map((row) => row[place]));
      const scored = finish(scoreBatch(scorer, binder, rows, faults), lines, kept);
      written = Promise.all([scored, written]).then(([results]) => write(results));
      // It is awaited below, but may fail while the next rows are being read.
      written.catch(() => {});
      if (inHand.push(written) > flags.jobs) await inHand.shift();
      from = to;
    }
  }
  await written;
}

function checkFlags(paths: string[], flags: Flags): void {
  const stray = (['draw', 'gallery'] as const).find((name) => flags[name] !== undefined);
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

function readWishes({ columns = [], keep = [] }: Flags, { titles }: Scorer): Wishes {
  const list = (text: string): string[] => text.split(',').map((name) => name.trim());
  const wishes: Wishes = { columns: Object.create(null), keep: keep.flatMap(list), titles, settled: new Map() };
  for (const text of columns) {
    const [, input = '', names = ''] = /^(?:([^=,]*)=)?(.*)$/s.exec(text) ?? [];
    wishes.columns[input] = [...(wishes.columns[input] ?? []), ...list(names)];
  }
  return wishes;
}

function writerFor({ json, to, output = '' }: Flags, keep: string[], scorer: Scorer): Writer {
  const outputs = shownOutputs(scorer);
  if (json) return reportWriter(keep, outputs);
  if (to ? to === 'jsonl' : /\.(jsonl?|ndjson)$/i.test(output)) return jsonLinesWriter(keep, outputs);
  return csvWriter(keep, outputs, /\.tsv$/i.test(output) ? '\t' : ',');
}
