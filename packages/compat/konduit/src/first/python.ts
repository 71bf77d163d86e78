import type { NamedCell } from '../inputs-outputs';
import { foldersOf, PYTHON_KEYS, pythonOptions, type Variables, variablesOf } from '../python';
import { anything, mapOf, type Section } from '../section';
import type { CellType } from '../steps/cells';
import type { Column } from '../types';
import { columnsOf, namesAmong, type StepContext, shareOf, stepType } from './step';

const COLUMN_OF: Partial<Record<CellType, Column['type']>> = {
  integer: 'Long',
  number: 'Double',
  boolean: 'Boolean',
  tensor: 'NDArray',
};

const cellsOf = (variables: Variables): NamedCell[] =>
  Object.entries(variables).map(([name, type]) => ({ name, type }));
const toColumns = (cells: NamedCell[] = []): Column[] =>
  cells.map(({ name, type }) => ({ name, type: COLUMN_OF[type] ?? 'String' }));

/** The map style has the Python keys on the step, and the others have a set of them for each input name. */
export const python = stepType({ ...PYTHON_KEYS, pythonConfigs: mapOf(anything) }, async (step, context) => {
  const listed = step.children('pythonConfigs', PYTHON_KEYS);
  const declared = step.value.inputNames ?? [];
  const configs = listed.size > 0 ? listed : new Map([[declared[0] ?? 'default', step as never]]);
  const names = namesAmong(step, [...configs.keys()]);

  let { records } = context;
  const [takes, gives]: [NamedCell[][], NamedCell[][]] = [[], []];
  for (const name of names) {
    const config = configs.get(name);
    if (!config) continue;
    const added = await addConfig(config, shareOf(names, name), { ...context, records });
    records = added.records;
    takes.push(cellsOf(added.inputs));
    gives.push(cellsOf(added.outputs));
  }
  const isWhole = takes.length === names.length;
  // Columns that the file names correspond to the variables, by position.
  const columns = (side: 'input' | 'output', cells: NamedCell[] = []): Column[] =>
    columnsOf(step, side).length === cells.length ? columnsOf(step, side) : toColumns(cells);
  return {
    records,
    inputNames: names,
    outputNames: step.value.outputNames?.length === names.length ? step.value.outputNames : names,
    inputColumns: columns('input', takes[0]),
    outputColumns: columns('output', gives[0]),
    takes: isWhole ? takes : undefined,
    gives: isWhole ? gives : undefined,
  };
});

async function addConfig(
  config: Section<typeof PYTHON_KEYS>,
  share: ReturnType<typeof shareOf>,
  { add, builder, records }: StepContext,
): Promise<{ records: string; inputs: Variables; outputs: Variables }> {
  const { pythonInputs, pythonOutputs, pythonPath } = config.value;
  const options = await pythonOptions(config, variablesOf(pythonInputs), variablesOf(pythonOutputs), builder);
  const { inputs, outputs } = options;
  const wires = (from: string, variables: Variables): Record<string, string> =>
    Object.fromEntries(Object.keys(variables).map((name) => [name, `${from}.${name}`]));
  const rows = add({ use: 'konduit.rows', with: { share, columns: inputs }, in: { records } }, 'rows');
  const paths = await foldersOf(pythonPath, builder);
  const script = { use: 'python.run', with: { ...options, paths }, in: wires('item', inputs) };
  const results = add({ forEach: `${rows}.rows`, steps: { script }, outputs: wires('script', outputs) });
  const back = { use: 'konduit.records', with: { share, columns: outputs }, in: { records, rows: results } };
  return { records: `${add(back, 'records')}.records`, inputs, outputs };
}
