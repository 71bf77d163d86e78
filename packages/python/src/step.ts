import {
  choice,
  count,
  defineStep,
  described,
  type Fields,
  type Kind,
  optional,
  options,
  withDefault,
} from '@inferloom/core';
import * as z from 'zod/mini';

const TYPES = ['tensor', 'image', 'vector', 'number', 'integer', 'string', 'boolean', 'bytes', 'json'] as const;

const variables = z.record(
  z
    .string()
    .check(
      z.regex(/^[\p{ID_Start}_]\p{ID_Continue}*\??$/u, 'This is not a Python name.\nUse letters, digits and "_".'),
    ),
  choice(...TYPES, ...TYPES.map((type) => `${type}[]` as const)),
);
const path = z.string().check(z.minLength(1));
const milliseconds = count.check(z.lte(2 ** 31 - 1));

const pythonOptions = options({
  code: optional('The code to run for each item.', z.string()),
  file: optional('A file of that code, in place of `code`.', path),
  setupFile: optional('A file of code that runs once in each process.', path),
  setup: optional('Code that runs once, after `setupFile`.', z.string()),
  inputs: withDefault('The type of each variable that goes in. Each is an input of the step.', variables, {}),
  outputs: described('The type of each variable that comes out.', variables),
  paths: withDefault('More folders to import from.', z.array(path), []),
  python: optional('A command, a path or the folder of an environment. By default `python3`.', path),
  cwd: optional("The working folder, by default the config's.", path),
  timeoutMs: withDefault('How long an item may take.', milliseconds, 60_000),
  setupTimeoutMs: withDefault('How long the start and the set-up may take.', milliseconds, 600_000),
  processes: withDefault('How many items may run at a time, each in a process.', count.check(z.lte(64)), 1),
}).check(
  z.refine(
    ({ code, file }) => (code === undefined) !== (file === undefined),
    'A Python step takes either "code" or "file".\nGive one of them.',
  ),
);

export type PythonOptions = z.output<typeof pythonOptions>;
export type Variables = Record<string, unknown>;

/** The processes of one step. */
export interface Python {
  /** The code that they run. */
  identity: string;
  run(inputs: Variables, signal: AbortSignal): Promise<Variables>;
  dispose(): Promise<void>;
}

export type StartPython = (options: PythonOptions, base: string, signal: AbortSignal) => Promise<Python>;

export interface PythonHost {
  /** The config's address. */
  base: string;
  startPython?: StartPython;
}

const kindsOf = (types: PythonOptions['outputs']): Fields =>
  Object.fromEntries(
    Object.entries(types).map(([name, type]) => [
      name,
      type.replace('integer', 'number').replace('bytes', 'json') as Kind,
    ]),
  );

function whyNeedsServer({ base, startPython }: PythonHost): string | undefined {
  if (!startPython) return 'Python does not run in a page.';
  return base.startsWith('file:') ? undefined : 'The Python of a downloaded config is never run.';
}

/** With no host, the step can be checked and described, but not run. */
export const pythonStep = (host?: PythonHost) =>
  defineStep({
    name: 'python.run',
    description:
      'Runs Python code in a process of your own interpreter. Its inputs and outputs are the variables that the options name: see [python.md](../guides/python.md).',
    options: pythonOptions,
    needsServer: host && whyNeedsServer(host),
    inputs: { '*': 'json' },
    outputs: { '*': 'json' },
    ports: ({ inputs, outputs }) => ({ inputs: kindsOf(inputs), outputs: kindsOf(outputs) }),
    load({ options: given, signal }) {
      const { base, startPython } = host as Required<PythonHost>;
      return startPython(given, base, signal);
    },
    run: (inputs, { state, signal }) => state.run(inputs, signal),
    fingerprint: (state) => state.identity,
    dispose: (state) => state.dispose(),
  });

export type PythonStep = ReturnType<typeof pythonStep>;
