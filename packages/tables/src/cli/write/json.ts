import { toJson } from '@inferloom/core/values/json';
import { type Column, valueAt } from '../../rows/columns';
import type { Output } from '../scorer';
import { messageOf, type RowError } from '../table';
import { fixedSize, plainJson, plainValue } from './values';
import { checkNames, ERROR_COLUMN, type ScoredBlock, type Writer } from './writer';

const errorOf = (error: RowError): object => ({ code: error.code, message: messageOf(error) });

const writerOf = (line: (block: ScoredBlock, row: number) => string): Writer => ({
  format: (block) => block.lines.map((_, row) => `${line(block, row)}\n`).join(''),
  end: () => '',
});

/** One flat object a row. */
export function jsonLinesWriter(keep: string[], outputs: Output[]): Writer {
  checkNames([...keep, ...outputs.map(({ title }) => title), ERROR_COLUMN]);
  const keys = keep.map((name) => `${JSON.stringify(name)}:`);
  const fields = outputs.map((output) => ({
    output,
    key: `${JSON.stringify(output.title)}:`,
    isScalar: fixedSize(output) === 1,
  }));
  return writerOf((block, row) => {
    const { lines, kept, errors } = block;
    const members = kept.map((cells, index) => keys[index] + toJson(cells[row] ?? null));
    const error = errors.get(row);
    if (error) members.push(`"${ERROR_COLUMN}":${toJson({ ...errorOf(error), line: lines[row] })}`);
    else
      for (const { output, key, isScalar } of fields)
        members.push(key + plainJson(plainValue(output, block, row), isScalar));
    return `{${members}}`;
  });
}

/** The lines of `run --json`, each with its line in the table. */
export function reportWriter(keep: string[], outputs: Output[]): Writer {
  return writerOf(({ input, lines, kept, errors, columns, places, ms }, row) => {
    const own = Object.fromEntries(kept.map((cells, index) => [keep[index], cells[row] ?? null]));
    const head = { input, line: lines[row], kept: kept.length > 0 ? own : undefined };
    const error = errors.get(row);
    if (error) return toJson({ ...head, error: errorOf(error) });
    const values = outputs.map(({ name, title }) => [
      title,
      valueAt(columns[row]?.[name] as Column, places[row] as number),
    ]);
    return toJson({ ...head, outputs: Object.fromEntries(values), ms });
  });
}
