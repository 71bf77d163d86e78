import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { needs, PYTHON, ROOT } from '../../support/paths';
import { scratchFolder } from '../../support/scratch';
import { BLOCKS, blocksIn } from './blocks';

const CHECKED = ['ts', 'tsx', 'js', 'python', 'json', 'yaml', 'sh'];
/** What is printed, sent or drawn. A recipe's test runs the HTML. The Dockerfile of spark.md needs Docker. */
const UNCHECKED = ['', 'console', 'csv', 'html', 'http', 'dockerfile'];

test('every example is in a language that is checked', () => {
  expect(BLOCKS.filter(({ language }) => ![...CHECKED, ...UNCHECKED].includes(language))).toEqual([]);
});

/** A recipe's modules keep the names in their first lines, since they import each other. */
const fileOf = ({ code, language }, index) => /^\/\/ (\w+\.mjs)\n/.exec(code)?.[1] ?? `example${index}.${language}`;

/** A contributor's example starts with its path in the repository. */
const sourcePathOf = ({ code }) => /^\/\/ (packages\/\S+\.ts)\n/.exec(code)?.[1];

function typeErrors(blocks, options, context = [join(ROOT, 'test/install/docs/context.d.ts')]) {
  const pathOf = (block, index) => ROOT + (sourcePathOf(block) ?? `test/install/docs/${fileOf(block, index)}`);
  const sources = new Map(blocks.map((block, index) => [pathOf(block, index), block]));
  const all = {
    target: ts.ScriptTarget.ES2023,
    module: ts.ModuleKind.Preserve,
    moduleDetection: ts.ModuleDetectionKind.Force,
    jsx: ts.JsxEmit.ReactJSX,
    skipLibCheck: true,
    noEmit: true,
    types: [],
    ...options,
  };
  const host = ts.createCompilerHost(all);
  const { readFile, fileExists } = host;
  host.fileExists = (file) => sources.has(file) || fileExists(file);
  host.readFile = (file) => sources.get(file)?.code ?? readFile(file);
  const program = ts.createProgram([...sources.keys(), ...context], all, host);
  return ts
    .getPreEmitDiagnostics(program)
    .map(
      ({ file, messageText }) =>
        `${sources.get(file?.fileName)?.place ?? file?.fileName}: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`,
    );
}

test('the TypeScript examples compile against the published types', (context) => {
  needs(context, 'slow');
  const blocks = blocksIn('ts', 'tsx').filter((block) => !sourcePathOf(block));
  expect(typeErrors(blocks, { strict: true })).toEqual([]);
  const wrong = { place: 'here', language: 'ts', code: 'faces({ minscore: 1 });' };
  expect(typeErrors([wrong], { strict: true })).toEqual([expect.stringContaining('minscore')]);
}, 180_000);

test('so do the JavaScript examples', (context) => {
  needs(context, 'slow');
  const options = { allowJs: true, checkJs: true, types: ['node'] };
  const needsNode = ({ code }) => /writeVideo|connectGallery/.test(code);
  const errors = [
    ...typeErrors(
      blocksIn('js').filter((block) => !needsNode(block)),
      options,
    ),
    ...typeErrors(blocksIn('js').filter(needsNode), { ...options, customConditions: ['node'] }, []),
  ];
  // The outputs of a config that is plain data have no types. recipes.test.ts runs the code that reads them.
  expect(errors.filter((error) => !/^docs\/recipes\/.* type 'unknown'/i.test(error))).toEqual([]);
}, 180_000);

test("a contributor's examples compile where they say that they go", (context) => {
  needs(context, 'slow');
  const { options } = ts.getParsedCommandLineOfConfigFile(join(ROOT, 'tsconfig.worker.json'), {}, ts.sys);
  const blocks = blocksIn('ts').filter(sourcePathOf);
  expect(blocks).not.toEqual([]);
  expect(typeErrors(blocks, options, [])).toEqual([]);
}, 180_000);

test('the Python examples pass mypy', (context) => {
  needs(context, 'slow', 'python');
  const given = ['array', 'assembler', 'scaler', 'customers', 'spark'].map((name) => `${name}: Any`);
  const imports = ['from typing import Any', 'from pyspark.ml import Pipeline', 'from inferloom_spark import *'];
  const folder = scratchFolder(context);
  const files = blocksIn('python').map(({ place, code }) => {
    const file = join(folder, `${place.replace(/\W/g, '_')}.py`);
    writeFileSync(file, [...imports, ...given, code].join('\n'));
    return file;
  });
  const flags = [
    '--ignore-missing-imports',
    '--follow-imports=silent',
    '--no-strict-optional',
    '--cache-dir=/dev/null',
  ];
  const { status, stdout, stderr } = spawnSync(PYTHON, ['-m', 'mypy', ...flags, ...files], {
    env: { ...process.env, MYPYPATH: join(ROOT, 'spark') },
    encoding: 'utf8',
  });
  expect(status, stdout + stderr).toBe(0);
}, 300_000);

test('the JSON examples parse, whole or line by line', () => {
  for (const { place, code } of blocksIn('json')) {
    const values = /^\{.*\}\n\{/.test(code) ? code.trim().split('\n') : [code];
    for (const value of values) expect(() => JSON.parse(value), place).not.toThrow();
  }
});
