import { failure } from '@inferloom/core';
import type { Batch } from '@inferloom/train/batch';
import { collectRows } from '@inferloom/train/collect';
import { planColumns } from '@inferloom/train/plan-columns';
import { findColumn, requireColumn } from '../choose-columns';
import { parseNumber } from '../numbers';
import { withTable } from '../read/open';
import type { Table } from '../table';
import { withFlagNames } from './flag-names';
import type { ColumnFlags, ReadingFlags } from './flags';

const split = (text: string): string[] => text.split(',').map((name) => name.trim());

/** Reads a whole table. Any bad row ends it, since a model of the other rows would not be what was asked for. */
export async function readBatch(
  path: string,
  flags: ColumnFlags & ReadingFlags,
  onRows: (count: number) => void,
): Promise<{ batch: Batch; notices: string[] }> {
  const { label, columns = [], ignore = [], categories = [], missing, ...reading } = flags;
  const names = [label, ...[columns, ignore, categories].flat().flatMap(split)];
  return withTable(path, reading, { names, optional: [] }, async (table) => {
    if (table.columns.length === 0)
      throw failure('invalid-input', 'The table is empty.', 'Check that it was copied whole.');
    const choice = {
      label: requireColumn(table, label),
      columns: flags.columns && placesOf(table, columns),
      ignore: placesOf(table, ignore),
      categories: placesOf(table, categories),
    };
    const lines: number[] = [];
    const placeOf = (row: number): string => `${table.rowShape ? 'row' : 'line'} ${lines[row]}`;
    const { decimal = '.' } = table;
    return withFlagNames(async () => {
      const plan = planColumns(table.columns, table.sample, choice);
      const numeric = [...plan.columns, plan.label].filter(({ kind }) => kind === 'number');
      table.readAsFloats?.(new Set(numeric.map(({ place }) => place)));
      const parse = (text: string): number | undefined => parseNumber(text, decimal);
      const collector = collectRows(plan, { parse, missing, placeOf });
      for await (const block of table.blocks) {
        for (let row = 0; row < block.rows.length; row++) {
          lines.push(block.lines[row] as number);
          const error = block.errors.size > 0 ? block.errors.get(row) : undefined;
          if (error) throw failure(error.code, `In ${placeOf(lines.length - 1)}: ${error.reason}`, error.remedy);
          collector.add(block.rows[row] ?? [], block.numbers);
        }
        onRows(lines.length);
      }
      return { batch: collector.finish(), notices: [...table.notices, ...plan.notices] };
    });
  });
}

/** A flag's value is a list, unless a column has just that name. */
const placesOf = (table: Table, values: string[]): number[] =>
  values.flatMap((value) => findColumn(table, value) ?? split(value).map((name) => requireColumn(table, name)));
