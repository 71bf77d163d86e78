import { mapValues } from '@inferloom/core';
import * as z from 'zod/mini';
import type { Builder } from './builder';
import { anything, flag, keyOf, mapOf, type Section, text } from './section';
import type { CellType } from './steps/cells';

const TYPES = {
  INT: 'integer',
  FLOAT: 'number',
  STR: 'string',
  BOOL: 'boolean',
  NDARRAY: 'tensor',
  LIST: 'json',
  DICT: 'json',
} as const;
const variables = mapOf(keyOf(TYPES));

export const PYTHON_KEYS = {
  pythonCode: z.string(),
  pythonCodePath: text,
  importCode: z.string(),
  importCodePath: text,
  pythonPath: z.union([z.string(), z.number()]),
  pythonInputs: variables,
  pythonOutputs: variables,
  extraInputs: mapOf(anything),
  returnAllInputs: flag,
  setupAndRun: flag,
};

/** As in DataVec, `setup` may be left out, and each parameter of `run` takes the variable of its name. */
const CALL_SETUP = `if "setup" in globals(): setup()
_run_names = __import__("inspect").getfullargspec(run).args`;
const CALL_RUN = 'globals().update(run(**{name: globals()[name] for name in _run_names if name in globals()}) or {})';

type PythonSection = Section<typeof PYTHON_KEYS>;
export type Variables = Record<string, CellType>;

export const variablesOf = (declared: z.output<typeof variables> = {}): Variables =>
  mapValues(declared, (type) => TYPES[type]);

/** The folders of a search path that this machine has. A Windows drive has a colon of its own. */
export async function foldersOf(path: unknown, { files }: Builder): Promise<string[] | undefined> {
  const folders = String(path ?? '').split(/;|(?<!(?:^|;)[a-z]):/i);
  const found = await Promise.all(folders.filter(Boolean).map((folder) => files.find(folder)));
  const present = found.filter(({ tried }) => tried.length === 0).map(({ address }) => address);
  return present.length > 0 ? present : undefined;
}

/** The options of `python.run`, except the interpreter and its search path. */
export async function pythonOptions(
  section: PythonSection,
  inputs: Variables,
  declared: Variables,
  builder: Builder,
): Promise<{ inputs: Variables; outputs: Variables } & Record<string, unknown>> {
  const { pythonCode, importCode, extraInputs = {}, returnAllInputs, setupAndRun } = section.value;
  const fileOf = async (key: 'pythonCodePath' | 'importCodePath'): Promise<string | undefined> => {
    const path = section.value[key];
    return path && (await builder.find(path, section.at(key))).address;
  };
  if (!pythonCode && !section.has('pythonCodePath') && (pythonCode === '' || !section.has('pythonCode'))) {
    const remedy = `Add "${section.spell('pythonCode')}" or "${section.spell('pythonCodePath')}".`;
    section.diagnostics.add(section.path, 'This Python step has no code.', remedy);
  }
  if (Object.keys(extraInputs).length > 0)
    section.notice('extraInputs', 'No request sets these variables.', 'Declare them with the other inputs.');
  if (returnAllInputs)
    section.notice('returnAllInputs', 'Only declared variables are returned.', 'Declare any other as an output.');

  const main = { code: pythonCode || undefined, file: pythonCode ? undefined : await fileOf('pythonCodePath') };
  const imports = {
    setup: importCode || undefined,
    setupFile: importCode ? undefined : await fileOf('importCodePath'),
  };
  const givesInputs = returnAllInputs || Object.keys(declared).length === 0;
  const ports = { inputs, outputs: { ...declared, ...(givesInputs && inputs), ...declared } };
  const cwd = builder.files.workingFolder;
  if (!setupAndRun) return { ...imports, ...main, ...ports, cwd };

  if (main.file && (imports.setup ?? imports.setupFile))
    section.fault(
      'setupAndRun',
      'This cannot go with both a file of code and import code.',
      'Move the imports to the file.',
    );
  return {
    setupFile: main.file ?? imports.setupFile,
    setup: [imports.setup, main.code, CALL_SETUP].filter(Boolean).join('\n'),
    code: CALL_RUN,
    ...ports,
    cwd,
  };
}
