import type { Port } from '@inferloom/core';
import { sha256 } from '@inferloom/store/hash';
import stringWidth from 'string-width';
import { askEngines, type Verdict } from './inspect-engines';
import { openModel, type SourceFlags } from './open-model';
import { fileSize, plural, printable } from './terminal';

const MOST_LABELS_SHOWN = 8;

export async function inspect(source: string, flags: SourceFlags & { json?: boolean }): Promise<void> {
  const { runnable, format, labels, sets } = await openModel(source, flags);
  const [{ files }] = sets as [(typeof sets)[number]];
  const { bytes, read } = files;
  const { verdicts, ports } = await askEngines(runnable);
  const { inputs = [], outputs = [] } = runnable.format === 'onnx' ? runnable : (ports ?? {});
  const report = {
    source,
    format,
    runsAs: runnable.format,
    bytes: [...read.values()].reduce((sum, { length }) => sum + length, 0),
    files: [...read.keys()],
    sha256: await sha256(bytes),
    inputs,
    outputs,
    labels,
    engines: verdicts,
  };
  if (!verdicts.some(({ runs }) => runs)) process.exitCode = 1;
  if (flags.json) return console.log(JSON.stringify(report));

  const isTranslated = runnable.format === 'onnx' && format !== 'ONNX';
  const shown = labels?.slice(0, MOST_LABELS_SHOWN).join(', ');
  const lines = [
    ...aligned([
      ['Format', `${format}${isTranslated ? ', translated to ONNX' : ''}`],
      ['Size', `${fileSize(report.bytes)} in ${plural(read.size, 'file')}`],
      ['SHA-256', report.sha256],
      ...(labels ? [['Labels', `${labels.length}: ${shown}${labels.length > MOST_LABELS_SHOWN ? ', …' : ''}`]] : []),
    ]),
    ...section('Inputs', inputs.map(describePort)),
    ...section('Outputs', outputs.map(describePort)),
    ...section('In Node', verdicts.filter(({ where }) => where === 'node').map(describeVerdict)),
    ...section('In a page', verdicts.filter(({ where }) => where === 'page').map(describeVerdict)),
  ];
  console.log(printable(lines.join('\n')));
}

function describePort({ name, type, shape, layout = '' }: Port): string[] {
  return [name, type ?? 'any', shape ? `[${shape.map((length) => length ?? '?').join(', ')}]` : 'any shape', layout];
}

function describeVerdict({ engine, backend, runs, reason = '' }: Verdict): string[] {
  return [engine, backend, runs === null ? 'maybe' : runs ? 'yes' : 'no', reason.replace(/\s+/g, ' ')];
}

const section = (title: string, rows: string[][]): string[] => ['', title, ...aligned(rows).map((line) => `  ${line}`)];

function aligned(rows: string[][]): string[] {
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => stringWidth(row[column] ?? '')))) ?? [];
  const padded = (cell: string, column: number): string => cell + ' '.repeat((widths[column] ?? 0) - stringWidth(cell));
  return rows.map((row) => row.map(padded).join('  ').trimEnd());
}
