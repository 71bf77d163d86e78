import { fieldsOf, isRecord, isTensor, sizeOf, type Tensor } from '@inferloom/core';
import { dsvFormat } from 'd3-dsv';
import type { Output, Results } from '../scorer';
import { messageOf } from '../table';
import { ByteWriter } from './bytes';
import { elementJson, fixedSize, plainJson, plainValue } from './values';
import { checkNames, ERROR_COLUMN, type ScoredBlock, type Writer } from './writer';

/** An output's column names, and a function that writes a row's cells, each followed by the delimiter. */
interface OutputColumns {
  names: string[];
  write(results: Results, row: number): void;
}

/** A spreadsheet has no more columns than this. */
const MAX_COLUMNS = 16_000;
const MAX_HELD_ROWS = 50_000;
const PLAIN = /^[\w.]*$/;
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r])/;
const SIGNED_NUMBER = /^[-+](\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?$/i;

export function csvWriter(keep: string[], outputs: Output[], delimiter: string): Writer {
  const { formatValue } = dsvFormat(delimiter);
  // Where a spreadsheet splits at semicolons or tabs, a formula could start after one.
  const quote = (text: string): string => (/[;\t]/.test(text) ? `"${text.replaceAll('"', '""')}"` : formatValue(text));
  const cellOf = (value: unknown): string => {
    if (typeof value === 'string' && PLAIN.test(value)) return value;
    if (typeof value === 'string')
      return quote(FORMULA.test(value) && !SIGNED_NUMBER.test(value) ? `'${value}` : value);
    if (value == null || Number.isNaN(value)) return '';
    return typeof value === 'object' ? quote(plainJson(value)) : String(value);
  };
  const out = new ByteWriter();
  const writeCell = (value: unknown): void => {
    out.text(cellOf(value));
    out.text(delimiter);
  };
  const writeElements = (tensor: Tensor, start: number, count: number): void => {
    const { type, data } = tensor;
    for (let index = start; index < start + count; index++) {
      if (data instanceof Float32Array && Number.isFinite(data[index])) out.float32(data[index] as number);
      else out.text(type === 'bool' ? elementJson(tensor, index) : cellOf(data[index]));
      out.text(delimiter);
    }
  };

  function columnsOf(output: Output, example: unknown): OutputColumns {
    const { title, labels, kind, isListOfOne } = output;
    const size = fixedSize(output);
    if (size && size <= MAX_COLUMNS) {
      const write: OutputColumns['write'] = (results, row) => {
        const column = results.columns[row]?.[output.name];
        const place = results.places[row] as number;
        const tensor = Array.isArray(column) ? (column[place] as Tensor | null) : column;
        // It may have been skipped, and a model may not keep to the shape that it declares.
        if (!tensor || sizeOf(tensor.shape) !== size)
          out.text(cellOf(plainValue(output, results, row)) + delimiter.repeat(size));
        else writeElements(tensor, tensor === column ? place * size : 0, size);
      };
      return {
        names: size === 1 ? [title] : Array.from({ length: size }, (_, i) => `${title}_${labels?.[i] ?? i}`),
        write,
      };
    }
    const declared = isRecord(kind) && !('*' in kind) ? fieldsOf(kind).map(({ name }) => name) : [];
    const keys = isListOfOne && isRecord(example) && !isTensor(example) ? Object.keys(example) : declared;
    if (keys.length === 0)
      return { names: [title], write: (results, row) => writeCell(plainValue(output, results, row)) };
    return {
      names: keys.map((key) => (outputs.length > 1 || keep.includes(key) ? `${title}.${key}` : key)),
      write(results, row) {
        const record = plainValue(output, results, row) as Record<string, unknown> | null;
        for (const key of keys) writeCell(record?.[key]);
      },
    };
  }

  let groups: OutputColumns[] | undefined;
  let blanks = '';
  /** Failed rows are buffered until the first good one, whose keys are needed for the header. */
  const held: ScoredBlock[] = [];

  function start(block?: ScoredBlock): void {
    const row = block?.columns.findIndex(Boolean) ?? -1;
    groups = outputs.map((output) => columnsOf(output, block && plainValue(output, block, row)));
    const names = groups.flatMap((each) => each.names);
    blanks = delimiter.repeat(names.length);
    checkNames([...keep, ...names, ERROR_COLUMN]);
    out.text(`${[...keep, ...names, ERROR_COLUMN].map(cellOf).join(delimiter)}\n`);
    held.splice(0).forEach(writeRows);
  }

  function writeRows(block: ScoredBlock): void {
    const { lines, kept, errors, columns } = block;
    for (let row = 0; row < lines.length; row++) {
      for (const cells of kept) writeCell(cells[row]);
      const error = columns[row] ? undefined : errors.get(row);
      if (error) out.text(blanks + cellOf(`line ${lines[row]} (${error.code}): ${messageOf(error)}`));
      else for (const group of groups ?? []) group.write(block, row);
      out.text('\n');
    }
  }

  return {
    format(block) {
      if (groups) writeRows(block);
      else if (
        held.push(block) &&
        (block.columns.some(Boolean) || held.reduce((sum, { lines }) => sum + lines.length, 0) > MAX_HELD_ROWS)
      )
        start(block);
      return out.take();
    },
    end() {
      if (!groups) start();
      return out.take();
    },
  };
}
