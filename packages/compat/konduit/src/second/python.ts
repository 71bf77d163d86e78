import { choice, mapValues } from '@inferloom/core';
import type { Builder } from '../builder';
import { foldersOf, PYTHON_KEYS, pythonOptions, type Variables, variablesOf } from '../python';
import { anything, keyOf, mapOf, type Section, text } from '../section';
import type { CellType } from '../steps/cells';
import { replacing, stepType } from './flow';

const VALUE_TYPES = {
  NDARRAY: 'tensor',
  STRING: 'string',
  BYTES: 'bytes',
  BYTEBUFFER: 'bytes',
  IMAGE: 'image',
  DOUBLE: 'number',
  INT64: 'integer',
  BOOLEAN: 'boolean',
  BOUNDING_BOX: 'json',
  POINT: 'json',
  DATA: 'json',
  LIST: 'json',
  NONE: undefined,
} as const;
const PYTHON_TYPES = {
  'numpy.ndarray': 'tensor',
  str: 'string',
  bytes: 'bytes',
  float: 'number',
  int: 'integer',
  bool: 'boolean',
  list: 'json',
  dict: 'json',
} as const;

const IO_KEYS = {
  name: anything,
  pythonType: keyOf(PYTHON_TYPES),
  type: keyOf(VALUE_TYPES),
  secondaryType: keyOf(VALUE_TYPES),
};

const KEYS = {
  ...PYTHON_KEYS,
  ioInputs: mapOf(anything),
  ioOutputs: mapOf(anything),
  pythonConfigType: choice('JAVACPP', 'PYTHON', 'CONDA', 'VENV', 'CUSTOM'),
  pythonLibrariesPath: text,
  environmentName: anything,
  appendType: anything,
  pythonPathResolution: anything,
  jobSuffix: anything,
};

function typeOf(variable: Section<typeof IO_KEYS>): CellType {
  const { pythonType, type = 'NONE', secondaryType = 'NONE' } = variable.value;
  const item = VALUE_TYPES[secondaryType];
  if (type === 'LIST' && item && item !== 'json') return `${item}[]`;
  if (!variable.has('type')) variable.need('pythonType', 'a type such as "float" or "numpy.ndarray"');
  return VALUE_TYPES[type] ?? (pythonType ? PYTHON_TYPES[pythonType] : 'json');
}

export const python = stepType({ pythonConfig: anything }, async (step, { flow, tracker, add }) => {
  if (!step.need('pythonConfig', 'the code and its variables')) return replacing(flow, flow.data, undefined);
  const config = step.child('pythonConfig', KEYS);
  const read = (key: 'ioInputs' | 'ioOutputs'): Variables =>
    Object.fromEntries([...config.children(key, IO_KEYS)].map(([name, variable]) => [name, typeOf(variable)]));
  const inputs = { ...variablesOf(config.value.pythonInputs), ...read('ioInputs') };
  const declared = { ...variablesOf(config.value.pythonOutputs), ...read('ioOutputs') };
  const options = await pythonOptions(config, inputs, declared, tracker.builder);
  for (const [name, type] of Object.entries(inputs)) tracker.read(flow, name, type, config.at('ioInputs', name));

  const picked = add({ use: 'konduit.pick', with: { keys: inputs }, in: { data: flow.data } }, 'variables');
  const wires = mapValues(inputs, (_, name) => `${picked}.values.${name}`);
  const interpreter = await interpreterOf(config, tracker.builder);
  const script = { use: 'python.run', with: { ...options, ...interpreter }, in: wires };
  // With no inputs, nothing else would keep it out of a branch that is not taken.
  const values = add({ ...script, when: flow.isBranch ? picked : undefined });
  const made = Object.entries(options.outputs);
  const integers = made.filter(([, type]) => type.startsWith('integer')).map(([name]) => name);
  const put = add({ use: 'konduit.put', with: { integers }, in: { values } }, 'data');
  return replacing(flow, `${put}.data`, made);
});

/** For conda and plain installs, Konduit's `pythonPath` is a number in a list that its own command printed. */
async function interpreterOf(config: Section<typeof KEYS>, builder: Builder): Promise<object> {
  const { pythonConfigType: type, pythonPath, pythonLibrariesPath } = config.value;
  const paths = await foldersOf(pythonLibrariesPath, builder);
  if (pythonPath === undefined) return { paths };
  if (type === 'VENV' || type === 'CUSTOM')
    return { python: (await builder.find(String(pythonPath), config.at('pythonPath'))).address, paths };
  if (type !== 'CONDA' && type !== 'PYTHON') return { paths: paths ?? (await foldersOf(pythonPath, builder)) };
  const remedy = 'The code runs in python3, or in the interpreter that INFERLOOM_PYTHON names.';
  return config.notice('pythonPath', "Konduit's numbers for installs mean nothing here.", remedy) ?? { paths };
}
