import { fieldsOf, isRecord, isTensor, sizeOf, type Tensor } from '@inferloom/core';
import type { Column } from '@inferloom/runtime/rows/columns';
import { dsvFormat } from 'd3-dsv';
import { formatFloat32 } from '../numbers';
import { messageOf } from '../scorer';
import { elementJson, fixedSize, type Output, plainJson, plainValue } from './values';
import { checkNames, ERROR_COLUMN, type ScoredBlock, type Writer } from './writer';

/** An output's columns, and a row's cells under them, each with its delimiter after it. */
interface Spread {
  names: string[];
  cells(column: Column, place: number): string;
}

/** A spreadsheet has no more columns than this. */
const MOST_COLUMNS = 16_000;
const MOST_HELD_ROWS = 50_000;
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r])/;
const SIGNED_NUMBER = /^[-+](\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?$/i;

export function csvWriter(keep: string[], outputs: Output[], delimiter: string): Writer {
  const { formatValue } = dsvFormat(delimiter);
  // Where a spreadsheet splits at semicolons or tabs, a formula could start after one.
  const quote = (text: string): string => (/[;\t]/.test(text) ? `"${text.replaceAll('"', '""')}"` : formatValue(text));
  const cellOf = (value: unknown): string => {
    if (typeof value === 'string')
      return quote(FORMULA.test(value) && !SIGNED_NUMBER.test(value) ? `'${value}` : value);
    if (value == null || Number.isNaN(value)) return '';
    return typeof value === 'object' ? quote(plainJson(value)) : String(value);
  };
  const elementOf = (tensor: Tensor, index: number): string => {
    const element = tensor.data[index];
    if (tensor.type === 'float32' && Number.isFinite(element)) return formatFloat32(element as number);
    return tensor.type === 'bool' ? elementJson(tensor, index) : cellOf(element);
  };

  function spread(output: Output, example: unknown): Spread {
    const { title, kind, isListOfOne } = output;
    const size = fixedSize(output);
    if (size && size <= MOST_COLUMNS) {
      const cells: Spread['cells'] = (column, place) => {
        const [tensor, start] = Array.isArray(column) ? [column[place] as Tensor | null, 0] : [column, place * size];
        if (!tensor) return delimiter.repeat(size);
        // A model may not keep to the shape that it declares.
        if (sizeOf(tensor.shape) !== size) return cellOf(plainValue(output, column, place)) + delimiter.repeat(size);
        let text = '';
        for (let i = 0; i < size; i++) text += elementOf(tensor, start + i) + delimiter;
        return text;
      };
      return { names: size === 1 ? [title] : Array.from({ length: size }, (_, i) => `${title}_${i}`), cells };
    }
    const declared = isRecord(kind) && !('*' in kind) ? fieldsOf(kind).map(({ name }) => name) : [];
    const keys = isListOfOne && isRecord(example) && !isTensor(example) ? Object.keys(example) : declared;
    if (keys.length === 0)
      return { names: [title], cells: (column, place) => cellOf(plainValue(output, column, place)) + delimiter };
    return {
      names: keys.map((key) => (outputs.length > 1 || keep.includes(key) ? `${title}.${key}` : key)),
      cells(column, place) {
        const record = plainValue(output, column, place) as Record<string, unknown> | null;
        return keys.map((key) => cellOf(record?.[key]) + delimiter).join('');
      },
    };
  }

  let spreads: Spread[] | undefined;
  let blanks = '';
  /** Failed rows wait for the first good one, whose records name some of the columns. */
  const held: ScoredBlock[] = [];

  function start(block?: ScoredBlock): string {
    const row = block?.columns.findIndex(Boolean) ?? -1;
    const exampleOf = (output: Output): unknown =>
      block && row >= 0
        ? plainValue(output, block.columns[row]?.[output.name] as Column, block.places[row] as number)
        : undefined;
    spreads = outputs.map((output) => spread(output, exampleOf(output)));
    const names = spreads.flatMap((each) => each.names);
    blanks = delimiter.repeat(names.length);
    checkNames([...keep, ...names, ERROR_COLUMN]);
    return `${[...keep, ...names, ERROR_COLUMN].map(cellOf).join(delimiter)}\n${held.splice(0).map(formatRows).join('')}`;
  }

  function formatRows({ lines, kept, faults, columns, places }: ScoredBlock): string {
    let text = '';
    for (let row = 0; row < lines.length; row++) {
      for (const cells of kept) text += cellOf(cells[row]) + delimiter;
      const own = columns[row];
      if (own)
        for (let i = 0; i < outputs.length; i++)
          text += spreads?.[i]?.cells(own[outputs[i]?.name as string] as Column, places[row] as number);
      const fault = own ? undefined : faults.get(row);
      text += fault ? `${blanks}${cellOf(`line ${lines[row]} (${fault.code}): ${messageOf(fault)}`)}\n` : '\n';
    }
    return text;
  }

  return {
    format(block) {
      if (spreads) return formatRows(block);
      held.push(block);
      const isTime =
        block.columns.some(Boolean) || held.reduce((sum, { lines }) => sum + lines.length, 0) > MOST_HELD_ROWS;
      return isTime ? start(block) : '';
    },
    end: () => (spreads ? '' : start()),
  };
}
