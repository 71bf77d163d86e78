// What every step of the first generation has, and what its translation gives.
import { choice } from '@inferloom/core';
import * as z from 'zod/mini';
import type { Builder, Writer } from '../builder';
import type { NamedCell } from '../inputs-outputs';
import { anything, type Keys, mapOf, type Section, words } from '../section';
import type { CellType } from '../steps/cells';
import { COLUMN_TYPES, type Column } from '../types';

const schemas = mapOf(z.array(choice(...COLUMN_TYPES)));

export const COMMON_KEYS = {
  type: anything,
  '@type': anything,
  inputNames: words,
  outputNames: words,
  inputColumnNames: mapOf(words),
  outputColumnNames: mapOf(words),
  inputSchemas: schemas,
  outputSchemas: schemas,
};

export type StepSection<K extends Keys = Record<never, never>> = Section<typeof COMMON_KEYS & K>;

export interface StepContext extends Writer {
  builder: Builder;
  /** Konduit's name for the kind of step, whatever alias the file has. */
  type: string;
  /** The reference to the records that it takes. */
  records: string;
}

export interface Translated {
  /** The reference to the records that it gives. */
  records: string;
  /** Set when the step derives these from something other than the common keys. */
  inputNames?: string[];
  outputNames?: string[];
  inputColumns?: Column[];
  keepsNames?: boolean;
  model?: string;
  outputColumns?: Column[];
  /** The cells of each record, if the file declares them. */
  takes?: NamedCell[][];
  gives?: NamedCell[][];
  /** Adds what follows the last step, and gives the reference to the objects that it finds. */
  detect?(records: string, outputNames: string[]): string;
}

export interface StepType<K extends Keys = Keys> {
  keys: K;
  translate(step: StepSection<K>, context: StepContext): Translated | Promise<Translated>;
}

export const stepType = <K extends Keys>(keys: K, translate: StepType<K>['translate']): StepType =>
  ({ keys, translate }) as unknown as StepType;

type Side = 'input' | 'output';

export function namesOf({ value }: StepSection, side: Side, otherwise: string[] = []): string[] {
  return [value[`${side}Names`], otherwise].find((names) => names?.length) ?? ['default'];
}

/** For a step with a setting for each input: the names that it declares, if those settings are among them. */
export function namesAmong(step: StepSection, settings: string[]): string[] {
  const declared = namesOf(step, 'input', settings);
  return settings.every((name) => declared.includes(name)) ? declared : settings;
}

/** The columns of the `default` record, or else of the first. Empty when the step declares none. */
export function columnsOf(step: StepSection, side: Side): Column[] {
  const lists = <T>(map: Record<string, T[]> = {}): T[] => map.default ?? Object.values(map)[0] ?? [];
  const [names, types] = [lists(step.value[`${side}ColumnNames`]), lists(step.value[`${side}Schemas`])];
  return (names.length > 0 ? names : types.map((_, index) => String(index))).map((name, index) => ({
    name,
    type: types[index] ?? 'NDArray',
  }));
}

export function checkColumns(step: StepSection, side: Side): void {
  for (const [record, names] of Object.entries(step.value[`${side}ColumnNames`] ?? {})) {
    const types = step.value[`${side}Schemas`]?.[record];
    if (!types || types.length === names.length) continue;
    const reason = `There are ${types.length} types for ${names.length} columns.`;
    step.diagnostics.add(step.at(`${side}Schemas`, record), reason, 'Give one type a column.');
  }
}

const CELL_TYPES: Record<Column['type'], CellType> = {
  String: 'string',
  Categorical: 'string',
  Integer: 'integer',
  Long: 'integer',
  Time: 'integer',
  Double: 'number',
  Float: 'number',
  Bytes: 'bytes',
  Boolean: 'boolean',
  NDArray: 'tensor',
  Image: 'image',
};

export const cellsOf = (columns: Column[]): NamedCell[] =>
  columns.map(({ name, type }) => ({ name, type: CELL_TYPES[type] }));

/** One record of these columns. */
export const recordOf = (columns: Column[]): NamedCell[][] | undefined =>
  columns.length > 0 ? [cellsOf(columns)] : undefined;

/** A record for each name, each with one cell. */
export const recordPerName = (names: string[], type: CellType): NamedCell[][] => names.map((name) => [{ name, type }]);

/** Record i belongs to input name i, and the pattern repeats for a request of several rows. */
export const shareOf = (names: string[], name: string): [index: number, count: number] | undefined =>
  names.length > 1 ? [names.indexOf(name), names.length] : undefined;
