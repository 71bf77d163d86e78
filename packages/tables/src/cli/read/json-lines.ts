import { failure, isRecord, whyNotJson } from '@inferloom/core';
import { parseExactly } from '@inferloom/core/values/exact-json';
import {
  addRow,
  type Block,
  badRow,
  type Cells,
  emptyBlock,
  numberedColumns,
  SAMPLE_ROWS,
  startingWith,
  type Table,
} from '../table';
import { readHead } from './text';

const REMEDY = 'Write one JSON object, or one list of numbers, a line.';

function parseLine(line: string): unknown {
  try {
    return parseExactly(line);
  } catch (thrown) {
    return thrown;
  }
}

/** The columns are the keys of the first rows, and `optional` ones, which may first appear later. */
export async function openJsonLines(pieces: AsyncGenerator<string>, optional: string[]): Promise<Table> {
  const head = await readHead(pieces, SAMPLE_ROWS);
  const values = head
    .split('\n', SAMPLE_ROWS)
    .filter((line) => line.trim() !== '')
    .map(parseLine);
  const isObject = (value: unknown): value is Record<string, unknown> => isRecord(value) && !(value instanceof Error);
  const [records, lists] = [values.filter(isObject), values.filter(Array.isArray)];
  if (/^\s*\[\s*\{/.test(head) && (values.length === 1 || !Array.isArray(values[0]))) {
    throw failure('invalid-input', 'This is one JSON list, not JSON Lines.', `${REMEDY} jq -c '.[]' does that.`);
  }
  if (values.length > 0 && records.length + lists.length === 0) {
    const [first] = head.trimStart().split('\n', 1) as [string];
    const why = values[0] instanceof Error ? ` Its first line is not JSON: ${whyNotJson(first, values[0])}` : '';
    throw failure('invalid-input', `This is not JSON Lines.${why}`, REMEDY);
  }
  const hasRecords = records.length >= lists.length;
  // The record with the most keys sets the order, since one that lacks a key would move that to the end.
  const keys = records.map(Object.keys).sort((a, b) => b.length - a.length);
  const columns = hasRecords ? [...new Set([...keys.flat(), ...optional])] : numberedColumns(1);
  const toCells = (value: unknown): Cells | undefined => {
    if (!hasRecords) return Array.isArray(value) ? [value] : undefined;
    return isObject(value)
      ? [...columns.map((name) => (Object.hasOwn(value, name) ? value[name] : undefined)), value]
      : undefined;
  };

  async function* blocks(): AsyncGenerator<Block> {
    let line = 0;
    for await (const piece of startingWith([head], pieces)) {
      const block = emptyBlock();
      for (const text of piece.split('\n').slice(0, -1)) {
        line++;
        if (text.trim() === '') continue;
        const value = parseLine(text);
        const cells = toCells(value);
        const reason =
          value instanceof Error
            ? `The line is not JSON: ${whyNotJson(text, value)}`
            : 'The line is unlike the others.';
        addRow(block, cells ?? [], line, cells ? undefined : badRow(reason, REMEDY));
      }
      yield block;
    }
  }
  return {
    columns,
    sample: values.map(toCells).filter((cells) => cells !== undefined),
    hasRecords,
    notices: [],
    blocks: blocks(),
  };
}
