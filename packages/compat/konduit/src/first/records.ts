// The steps that work on records with no model.
import { count, InferloomError, type KeyPath } from '@inferloom/core';
import { compileProcess } from '@inferloom/tables/steps/datavec/process';
import * as z from 'zod/mini';
import type { Diagnostics } from '../diagnostics';
import { anything, mapOf, text } from '../section';
import type { Column } from '../types';
import {
  cellsOf,
  columnsOf,
  namesAmong,
  namesOf,
  recordOf,
  recordPerName,
  type StepSection,
  shareOf,
  stepType,
} from './step';

const cellIndex = z.string().check(z.regex(/^\d+$/, 'This is not the index of a cell.\nWrite a whole number, from 0.'));

export const arrayConcat = stepType({ concatDimensions: z.record(cellIndex, z.int()) }, (step, { records, add }) => {
  const names = namesOf(step, 'input');
  const columns = columnsOf(step, 'output');
  const isSingle = Math.max(columnsOf(step, 'input').length, columns.length) < 2;
  const axes = step.value.concatDimensions;
  const joinsInputs = names.length > 1 && isSingle && Object.keys(axes ?? {}).every((cell) => cell === '0');
  return {
    records: `${add({ use: 'konduit.concat', with: { axes }, in: { records } })}.records`,
    takes: joinsInputs ? recordPerName(names, 'tensor') : undefined,
    gives: joinsInputs ? recordPerName(namesOf(step, 'output').slice(0, 1), 'tensor') : recordOf(columns),
  };
});

/** In place of a Java class: an ES module, or a step of the user's own that has the class's name. */
export const custom = stepType({ customUdfClazz: text }, async (step, { records, add, builder }) => {
  const name = step.need('customUdfClazz', 'the path of an ES module') ?? '';
  const found = /\.m?js$/i.test(name) ? await builder.find(name, step.at('customUdfClazz')) : undefined;
  const node = found ? { use: 'konduit.custom', with: { module: found.url } } : { use: name };
  return {
    records: `${add({ ...node, in: { records } })}.records`,
    takes: recordOf(columnsOf(step, 'input')),
    gives: recordOf(columnsOf(step, 'output')),
  };
});

/** The one text that a step reads is named after the input, or else after its column. */
function textOf(step: StepSection): { inputColumns: Column[]; takes: ReturnType<typeof recordPerName> } {
  const [name = 'default'] = namesOf(step, 'input');
  const [column = { name, type: 'String' } as const] = columnsOf(step, 'input');
  return { inputColumns: [column], takes: recordPerName([name === 'default' ? column.name : name], 'string') };
}

const TEXT_COLUMN = { columns: { text: 'string' }, ignoresRest: true };
const textRows = (records: string) => ({ use: 'konduit.rows', with: TEXT_COLUMN, in: { records } });

export const jsonExpander = stepType({}, (step, { records, add }) => {
  const texts = add(textRows(records), 'rows');
  const parsed = add({ use: 'table.parse', with: { skipInvalid: true }, in: { text: `${texts}.first` } });
  const back = add({ use: 'konduit.records', in: { records, rows: `${parsed}.rows` } }, 'records');
  return { records: `${back}.records`, ...textOf(step) };
});

export const wordPiece = stepType({ vocabPath: text, sentenceMaxLen: count }, async (step, context) => {
  const { records, add, addModel } = context;
  const path = step.need('vocabPath', 'the file of the vocabulary');
  const options = {
    tokeniser: await addModel(path, step.at('vocabPath'), {}, 'vocabulary'),
    specialTokens: false,
    maxLength: step.value.sentenceMaxLen ?? 256,
    padding: 'max',
    type: 'int32',
  };
  const texts = add(textRows(records), 'rows');
  const tokens = { use: 'text.tokenise', with: options, in: { text: 'item.text' } };
  const rows = add({ forEach: `${texts}.rows`, steps: { tokens }, outputs: { ids: 'tokens.ids' } });
  return {
    records: `${add({ use: 'konduit.records', in: { records, rows } }, 'records')}.records`,
    ...textOf(step),
    gives: recordPerName(namesOf(step, 'output').slice(0, 1), 'tensor'),
  };
});

/** DataVec's names for the types of columns are Konduit's. */
function columnsOfProcess(process: unknown, at: KeyPath, report: Diagnostics): Record<'initial' | 'final', Column[]> {
  try {
    const { initial, final } = compileProcess(process);
    const plain = (columns: typeof initial): Column[] => columns.map(({ name, type }) => ({ name, type }));
    return { initial: plain(initial), final: plain(final) };
  } catch (thrown) {
    if (!(thrown instanceof InferloomError)) throw thrown;
    return report.add(at, thrown.reason, thrown.remedy) ?? { initial: [], final: [] };
  }
}

export const transform = stepType({ transformProcesses: mapOf(anything) }, (step, { add, records: given }) => {
  const processes = step.need('transformProcesses', 'a DataVec TransformProcess for each input name') ?? {};
  const names = namesAmong(step, Object.keys(processes));
  let records = given;
  const tables = names
    .filter((name) => Object.hasOwn(processes, name))
    .map((name) => {
      const [process, share] = [processes[name], shareOf(names, name)];
      const table = columnsOfProcess(process, step.at('transformProcesses', name), step.diagnostics);
      const rows = add({ use: 'konduit.rows', with: { share }, in: { records } }, 'rows');
      const done = add({ use: 'table.transform', with: { process }, in: { rows: `${rows}.rows` } });
      const columns = Object.fromEntries(cellsOf(table.final).map((cell) => [cell.name, cell.type]));
      const wires = { records, rows: `${done}.rows`, order: `${done}.columns` };
      records = `${add({ use: 'konduit.records', with: { share, columns }, in: wires }, 'records')}.records`;
      return table;
    });
  const isWhole = tables.length === names.length;
  return {
    records,
    inputNames: names,
    inputColumns: tables[0]?.initial,
    outputColumns: tables[0]?.final,
    takes: isWhole ? tables.map(({ initial }) => cellsOf(initial)) : undefined,
    gives: isWhole ? tables.map(({ final }) => cellsOf(final)) : undefined,
  };
});
